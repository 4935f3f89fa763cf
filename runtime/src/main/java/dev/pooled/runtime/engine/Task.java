package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import org.jspecify.annotations.Nullable;

/** One submission: the entry in an engine's lists, and the hooks through which the engine reaches its owner. */
public abstract class Task {

    /** What the submitter expects back, which decides what the pool may do with the task. */
    public enum Kind {
        /** The submitter has a future, and may wait for it. */
        RESULT,
        /** A dependent stage: it has a future, but the thread that submits it does not wait. */
        STAGE,
        /** A {@code void} method. */
        VOID,
        /** A bare runnable. It may hide someone else's future, so it is never dropped. */
        BARE
    }

    // Guarded by the pool's lock, once the task is counted. Until then they are its submitter's, and the inbox's.
    @Nullable
    TaskList list;

    @Nullable
    Task previous;

    @Nullable
    Task next;

    /** Its place in the queue, or in the inbox. */
    int ticket;

    boolean counted;
    boolean started;
    boolean onWorker;
    /** Whether it may still be admitted during a drain. */
    boolean owed;

    /** The value or failure, published by {@link #outcome}; or else the body's continuation, which then holds that. */
    private @Nullable Object result;

    volatile @Nullable Outcome outcome;

    /** When it was submitted or, once it is {@link #timing}, when its body began. */
    long since;

    boolean timing;

    /** The thread that runs the body, or that is blocked while submitting it. */
    @Nullable
    Thread thread;

    private boolean interrupted;

    public abstract Kind kind();

    /** Describes this task to the application. */
    protected abstract TaskInfo describe(boolean started);

    /**
     * Runs the body.
     *
     * @param borrowedThread whether the thread has context of its own, to be put back afterwards
     * @return the value, or a {@link Continuation} if the work goes on without the thread
     */
    protected abstract @Nullable Object run(boolean borrowedThread) throws Exception;

    /** Called when the body has returned, before anyone can see the outcome. */
    protected abstract void ran(long waitNanos, long runNanos);

    /** Called exactly once, with no lock held, to deliver the value or the failure. */
    protected abstract void settle(Outcome outcome, @Nullable Object result);

    /** The transaction that this task must wait out before its submitter may run it or block on it. */
    protected CallersTransaction callersTransaction() {
        return CallersTransaction.NONE;
    }

    /** Runs {@code resubmit} once that transaction has ended, either way. */
    protected void afterCallersTransaction(Runnable resubmit) {
        resubmit.run();
    }

    /** Whether settling this task would run application code. */
    protected boolean hasCallbacks() {
        return false;
    }

    /** How this task ended, or null if it has not. */
    public final @Nullable Outcome outcome() {
        return outcome;
    }

    /** The value or failure, once there is an {@link #outcome}. */
    public final @Nullable Object result() {
        return result instanceof Continuation continuation ? continuation.result : result;
    }

    final void setResult(@Nullable Object value) {
        if (result instanceof Continuation continuation) {
            continuation.result = value;
        } else {
            result = value;
        }
    }

    final @Nullable Continuation continuation() {
        return result instanceof Continuation continuation ? continuation : null;
    }

    /** Interrupts the body if one of the pool's own threads is still inside it. */
    final synchronized void interrupt() {
        if (onWorker && thread != null) {
            interrupted = true;
            thread.interrupt();
        }
    }

    final synchronized boolean wasInterrupted() {
        return interrupted;
    }

    /** Once this returns, no interrupt that was meant for this task can arrive. */
    final synchronized void leaveThread() {
        thread = null;
    }
}
