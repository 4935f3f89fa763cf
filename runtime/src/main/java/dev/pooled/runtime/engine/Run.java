package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a task's body. It is separate from the task because it can outlast it: a body that was cancelled or
 * has timed out keeps its thread and its slot until it returns.
 */
final class Run extends IntrusiveList.Node<Run> {

    static final long NOT_BEGUN = -1;

    final Task task;
    final ThreadState thread;

    /** False if the thread is running it in the middle of something else, as a caller or while it waits. */
    final boolean hasSlot;

    /** When {@code run-timeout} interrupts it. Written under the engine's lock. */
    long deadline;

    /** The worker that broke off a delivery to run this, and goes back to that afterwards. Written under the lock. */
    @Nullable
    Worker deliveringWorker;

    /**
     * Set while {@link Prefetch} gives it to a worker or takes it back, so that {@link Recovery} finds it if an error strikes
     * meanwhile. Written under the lock.
     */
    boolean unowned;

    /** Whether it was interrupted while its thread was running another task. Guarded by {@link #thread}. */
    boolean interruptPending;

    // Written by the thread that runs it.

    /** The body in the middle of which this one is running. */
    @Nullable
    Run outer;

    /** Other threads read it as a hint. */
    long beganAt = NOT_BEGUN;

    long endedAt;

    /** What the body did, which becomes the task's outcome unless that has one already. */
    Outcome outcome = Outcome.FAILED;

    @Nullable
    Object result;

    /** When the next attempt is due, if the body has failed and there is to be one. */
    long retryAt = Alarm.NEVER;

    /** Whether the step that finishes it may {@link Prefetch} the worker's next task. */
    boolean mayPrefetch;

    /** The error that kept the thread from reporting the end of this run. {@link Recovery} then takes over. */
    volatile @Nullable Throwable error;

    Run(Task task, ThreadState thread, boolean hasSlot) {
        this.task = task;
        this.thread = thread;
        this.hasSlot = hasSlot;
    }

    /** Whether it had a slot, and returned a value so soon that the cost of the next step matters. */
    boolean wasBriefSuccess() {
        return hasSlot
                && outcome == Outcome.SUCCEEDED
                && !(result instanceof Continuation)
                && endedAt - beganAt < Pace.BRIEF_NANOS;
    }

    void interrupt() {
        thread.interrupt(this);
    }
}
