package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One submission as the engine sees it. A subclass supplies the body, and delivers the outcome to the application. */
public abstract class Task extends IntrusiveList.Node<Task> {

    /** What the submitter expects back, which decides what the pool may do with the task. */
    public enum Kind {
        /** The submitter has a future, and may wait for it. */
        RESULT,
        /** A dependent stage: it has a future, but the thread that submits it does not wait. */
        STAGE,
        /** A {@code void} method. */
        VOID,
        /** A bare runnable. It may hide someone else's future, so it is never dropped. */
        BARE,
        /** The rest of a task that has started, after an interceptor has changed threads. It is never refused or dropped. */
        PART,
        /** A call of {@code map} or {@code forEach}. It keeps one place while its items run. */
        FAN_OUT,
        /** One item of a fan-out. It is never refused or dropped. */
        ITEM,
        /** One attempt at a durable task, which has its place in the database. It is never dropped. */
        STORED;

        /** Whether it belongs to work that has been accepted already, and so needs no place of its own. */
        boolean isSubtask() {
            return this == PART || this == ITEM || this == STORED;
        }

        /** Whether it shows only at its end if it is a task in its own right. */
        boolean isCountedAtEnd() {
            return isSubtask() || this == FAN_OUT;
        }

        /** Whether its submitter may go on to wait for it. */
        public boolean isAwaited() {
            return this == RESULT || this == FAN_OUT;
        }
    }

    private final Kind kind;
    private final TaskOptions options;

    /** Marks the work that this task sets off. */
    final Origin origin = new Origin(null);

    // Written by the submitter, before it takes the engine's lock.

    /** Whether another task set this one off. */
    boolean followUp;

    long submittedAt;

    /** The lane of its key, if it has one. */
    @Nullable
    Lane lane;

    // Written under the engine's lock.

    /** Changed by {@link Tasks} alone. */
    TaskState state = TaskState.NEW;

    /** Set once. Writing it publishes {@link #result} and {@link #refusal}. */
    volatile @Nullable Outcome outcome;

    /** The value, or the failure of the body. */
    @Nullable
    Object result;

    /** Why the pool gave the task up. The exception is made from this later, outside the lock. */
    @Nullable
    Refusal refusal;

    /** Whether it has been {@link TaskState#HELD}, and so was accepted before it was submitted. */
    boolean wasHeld;

    /** Its place in the order of the queue. */
    int ticket;

    /** Its entry in the {@link AgeIndex}, while it is there. */
    AgeIndex.@Nullable Entry age;

    boolean holdsKey;

    /** Whether it has given up its {@link #lane}. */
    boolean released;

    /** Whether its outcome is in the pool's figures. */
    boolean counted;

    /** How many bodies are running for it: its own, and those of its subtasks. */
    int bodies;

    /** The attempts that have failed and are to be made again. */
    volatile int failedAttempts;

    /** Whether what the last failed attempt left behind has yet to be closed. */
    boolean cleaningUp;

    /** When it expires, times out or is tried again, if it is still in its present state. */
    long deadline;

    /** The submitter that is parked until this task finds room. */
    @Nullable
    Waiter waiter;

    /** The run of its latest attempt. Null if it never started. */
    @Nullable
    Run run;

    /** The stage that its body returned unfinished. */
    @Nullable
    Continuation continuation;

    // Written with no lock, by the thread whose turn it is to move the task on.

    /** The thread that is delivering the outcome. Writing it publishes {@link #deliveryBeganAt}. */
    volatile @Nullable Thread deliverer;

    long deliveryBeganAt;

    /** The exception for the {@link #refusal}, once someone has asked for it. */
    volatile @Nullable RuntimeException exception;

    /** The error that kept a thread from moving it on. {@link Recovery} then takes over. */
    volatile @Nullable Throwable error;

    protected Task(Kind kind, TaskOptions options) {
        this.kind = kind;
        this.options = options;
    }

    public final Kind kind() {
        return kind;
    }

    public final TaskOptions options() {
        return options;
    }

    /** Describes this task to the application. */
    protected abstract TaskInfo describe(boolean started);

    /** Its name, with what tells it from an overload. */
    protected String signature() {
        return describe(false).name();
    }

    /** Its caller's MDC. */
    protected Map<String, Object> mdc() {
        return Map.of();
    }

    /** The attempt that it is making or waiting for, from 1. */
    protected int attempt() {
        return failedAttempts + 1;
    }

    /**
     * Runs the body.
     *
     * @param borrowedThread whether the thread has context of its own, to be put back afterwards
     * @return the value, or a {@link Continuation} if the work goes on without the thread
     */
    protected abstract @Nullable Object run(boolean borrowedThread) throws Exception;

    /** Called when the body has returned, before anyone can see the outcome. */
    protected abstract void ran(long waitNanos, long runNanos);

    /**
     * Gives the application the value or the failure, with no lock held. It is called once, and again only if that call
     * threw a {@link VirtualMachineError} or is never going to return.
     */
    protected abstract void deliver(Outcome outcome, @Nullable Object result);

    /** Tells the task that its delivery has to wait for a callback thread. Must call no application code. */
    protected void handedOff() {}

    /** Whether delivering the outcome would run application code. Asked under the lock too. */
    protected boolean hasCallbacks() {
        return false;
    }

    /** Whether it is a task in its own right, with this outcome in the pool's figures. Asked under the lock. */
    protected boolean isCountedAs(Outcome outcome) {
        return true;
    }

    /** Whether its body has done work that belongs in the pool's times. Asked under the lock too. */
    protected boolean isTimed() {
        return true;
    }

    /** Called, with no lock held, before a failure or a timeout ends an attempt. */
    protected void failing(Throwable failure) {}

    /** Whether a failure is worth another attempt. Called with no lock held. */
    protected boolean isRetriable(Throwable failure) {
        return true;
    }

    /** The wait that a failure asks for in place of the pool's, if any. */
    protected @Nullable Duration requestedDelay(Throwable failure) {
        return null;
    }

    /** Called, with no lock held, between a failed attempt and the next. */
    protected void attemptFailed(Outcome outcome, Throwable failure) {}

    /** Whether it has another unit of work, which may follow in the same run and counts as a task of its own. */
    protected boolean canRepeat() {
        return false;
    }

    /** Tells it that the last unit has been counted, and that it now stands for the next. Called under the lock. */
    protected void repeated() {}

    /** Called when a body has returned that outlasted its task, and has given up its slot. */
    protected void returnedLate() {}

    /** The subtask that has to start for this task to get on, if any. */
    protected @Nullable Task awaitedSubtask() {
        return null;
    }

    /** Whether the delivery of a failure would call observers, which may block. */
    protected boolean hasFailureObservers() {
        return false;
    }

    /** Whether {@link #run} can return a {@link Continuation}. Asked under the lock. */
    protected boolean mayReturnStage() {
        return false;
    }

    /** Asked just before the body runs. If the answer is no, the task is cancelled. */
    protected boolean isWanted() {
        return true;
    }

    /** The transaction that has to end before the submitter may run this task or wait for room. */
    protected CallersTransaction callersTransaction() {
        return CallersTransaction.NONE;
    }

    /** Has the submitting thread run an action when it has ended that transaction, unless the task is over by then. */
    protected void afterCallersTransaction(Runnable action) {
        action.run();
    }

    /** How this task ended, or null if it has not. */
    public final @Nullable Outcome outcome() {
        return outcome;
    }

    /** Whether its outcome has been delivered. The answer may be a little out of date. */
    public final boolean isDelivered() {
        return origin.finished;
    }

    /** Runs callbacks apart from the delivery. What they submit follows from this task all the same. */
    protected final void asFollowUp(Runnable callbacks) {
        Origin.runStage(origin, () -> {
            callbacks.run();
            return true;
        });
    }

    /** Whether {@code queue-timeout} and the discarding policies apply. */
    final boolean isDroppable() {
        return (kind == Kind.RESULT || kind == Kind.STAGE || kind == Kind.VOID) && run == null;
    }

    /** Whether the pool adds a thread for it rather than leave it waiting. */
    final boolean growsPool() {
        return followUp || kind.isCountedAtEnd();
    }

    final boolean mayRetry() {
        return options.attempts() > 1;
    }

    /** From 0 for the highest. */
    final int priority() {
        return options.priority().ordinal();
    }

    /** Its lane, if the {@code per-key} settings apply to that. */
    final @Nullable Lane limitedLane() {
        return lane != null && lane.limited ? lane : null;
    }

    /** The one of two tasks that has waited longer. Tickets wrap around, so only their difference means anything. */
    static @Nullable Task older(@Nullable Task one, @Nullable Task other) {
        return one == null || (other != null && other.ticket - one.ticket < 0) ? other : one;
    }

    /** Whether it has ended as a task in its own right. */
    protected final boolean isCounted() {
        return outcome != null && counted;
    }

    public final int failedAttempts() {
        return failedAttempts;
    }

    protected final boolean hasStarted() {
        return run != null;
    }

    /** Whether a thread has entered its body, so that it can no longer be {@link Prefetch reclaimed}. */
    final boolean hasEnteredBody() {
        Run latest = run;
        return latest != null && latest.beganAt != Run.NOT_BEGUN;
    }
}
