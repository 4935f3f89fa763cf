package dev.pooled.runtime.scheduler;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.base.TransactionState;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a pool asks of a task. Unless one says so, these are called with no lock held, and may run the application's code. */
public interface TaskHooks {

    /** Describes the task to the application. */
    TaskInfo describe(boolean started);

    /** Its name, with what tells it from an overload. */
    default String signature() {
        return describe(false).name();
    }

    /** Its caller's MDC. */
    default Map<String, Object> mdc() {
        return Map.of();
    }

    // Submitting

    /** Looks for the channel on whose message the submitter is working, and returns whether there is one. */
    default boolean findChannel() {
        return false;
    }

    /** Has that channel wait until the task's first attempt is over. Called under the lock, perhaps more than once. */
    default void holdChannelBack() {}

    /** The transaction that has to end before the submitter may run the task or wait for room. */
    default TransactionState callersTransaction() {
        return TransactionState.NONE;
    }

    /** Has the submitting thread run an action when it has ended that transaction, unless the task is over by then. */
    default void afterCallersTransaction(Runnable action) {
        action.run();
    }

    /** Since when it has been waiting, which for an external task is before it was submitted. Asked under the lock too. */
    default long waitingSince(long submittedAt) {
        return submittedAt;
    }

    /** How long an external task has waited for its key, which no further thread would have shortened. Asked under the lock. */
    default long keyWaitNanos() {
        return 0;
    }

    // Running

    /** Asked just before the body runs. If the answer is no, the task is cancelled. */
    default boolean isWanted() {
        return true;
    }

    /**
     * Runs the body.
     *
     * @param borrowedThread whether the thread has context of its own, to be put back afterwards
     * @return the value, or a {@link Continuation} if the work goes on without the thread
     */
    @Nullable
    Object run(boolean borrowedThread) throws Exception;

    /** Called when the body has returned, before anyone can see the outcome. */
    void ran(long waitNanos, long runNanos);

    /** Asked when {@code run-timeout} has passed. If the answer is no, the attempt gets that time again. */
    default boolean acceptsTimeout() {
        return true;
    }

    /** Whether the pool is to try again, after the current attempt has failed. */
    default boolean hasNextAttempt(Throwable failure) {
        return false;
    }

    /** Called between a failed attempt and the next. */
    default void attemptFailed(Outcome outcome, Throwable failure) {}

    /** Whether it has another unit of work, which may follow in the same run and counts as a task of its own. */
    default boolean canRepeat() {
        return false;
    }

    /** Says that the last unit has been counted, and that the task now stands for the next. Called under the lock. */
    default void repeated() {}

    /** Called when a body returns after its task has ended. */
    default void returnedLate() {}

    // Ending

    /** Whether it has done work that belongs in the pool's times. Asked under the lock too. */
    default boolean isTimed() {
        return true;
    }

    /** Whether it belongs in the pool's counts, with this outcome. Asked under the lock. */
    default boolean isCountedAs(Outcome outcome) {
        return true;
    }

    /** Whether its future has callbacks. Asked under the lock too. */
    default boolean hasCallbacks() {
        return false;
    }

    /** Whether the delivery of a failure would call observers, which may block. */
    default boolean hasFailureObservers() {
        return false;
    }

    /** Says that the delivery has to wait for a callback thread. Must call no application code. */
    default void handedOff() {}

    /**
     * Gives the application the value or the failure. It is called once, and again only if that call threw a
     * {@link VirtualMachineError} or is never going to return.
     *
     * @param borrowedThread whether the thread has context of its own, which callbacks must not see
     */
    void deliver(Outcome outcome, @Nullable Object result, boolean borrowedThread);
}
