package dev.pooled.runtime.scheduler;

import dev.pooled.Outcome;
import dev.pooled.runtime.base.Alarm;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a task's body. It is separate from the task because it can outlast it: a body that was cancelled or
 * has timed out keeps its thread and its slot until it returns.
 */
public final class Run extends IntrusiveList.Node<Run> {

    static final long NOT_BEGUN = -1;

    public final Task task;
    public final Thread thread;

    /** False if the thread is running it in the middle of something else, as a caller or while it waits. */
    public final boolean hasSlot;

    /** The error that kept the thread from reporting the end of this run, for {@link Recovery}. */
    public volatile @Nullable Throwable error;

    /** Null if the thread is no pool's. */
    final @Nullable Worker worker;

    // Written under the lock.

    /** When {@code run-timeout} ends it. */
    long timesOutAt;

    /** When the next attempt is due, once this one has failed. */
    long retryAt = Alarm.NEVER;

    /** What the body has left unfinished. */
    @Nullable
    Continuation continuation;

    /** Whether its worker broke off a delivery to run it, and goes back to that afterwards. */
    boolean interruptsDelivery;

    /** Set while {@link Prefetch} gives it to a worker or takes it back, so that {@link Recovery} finds it if an error strikes then. */
    boolean unowned;

    /** Whether it was interrupted while its thread was running another task. Guarded by the worker's monitor. */
    boolean interruptPending;

    // Written by the thread that runs it.

    /** Other threads read it as a hint. */
    long beganAt = NOT_BEGUN;

    Ending ending = Ending.CUT_SHORT;

    /**
     * What a body did, which becomes the task's outcome unless that has one already.
     *
     * @param retryAt when the next attempt is due, or {@link Alarm#NEVER} if there is to be none
     */
    public record Ending(
            long time, Outcome outcome, @Nullable Object result, long retryAt) {

        static final Ending CUT_SHORT = new Ending(NOT_BEGUN, Outcome.FAILED, null, Alarm.NEVER);

        public boolean isRetried() {
            return retryAt != Alarm.NEVER;
        }
    }

    /** A run on the current thread, in the middle of something else. The worker is that thread's, whichever pool it belongs to. */
    public Run(Task task, @Nullable Worker worker) {
        this(task, Thread.currentThread(), worker, false);
    }

    Run(Task task, Thread thread, @Nullable Worker worker, boolean hasSlot) {
        this.task = task;
        this.thread = thread;
        this.worker = worker;
        this.hasSlot = hasSlot;
    }

    /** Returns how long the task has waited. */
    public long begin(long now) {
        beganAt = now;
        return now - task.waitingSince(task.submittedAt);
    }

    public void end(Ending how) {
        ending = how;
    }

    public Ending ending() {
        return ending;
    }

    public @Nullable Continuation continuation() {
        return continuation;
    }

    /** Whether it had a slot, and returned a value so soon that the cost of the next step matters. */
    public boolean wasBriefSuccess() {
        return hasSlot
                && ending.outcome() == Outcome.SUCCEEDED
                && !(ending.result() instanceof Continuation)
                && ending.time() - beganAt < Pace.BRIEF_NANOS;
    }

    /** Call with no lock held. A thread that is no pool's is never interrupted. */
    public void interrupt() {
        if (worker != null) {
            worker.interrupt(this);
        }
    }
}
