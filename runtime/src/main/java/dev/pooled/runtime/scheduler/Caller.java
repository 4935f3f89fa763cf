package dev.pooled.runtime.scheduler;

import dev.pooled.runtime.base.TransactionState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A thread that has submitted a task which does not fit, as far as the rejection policy needs to know it.
 *
 * @param run how it would run the task
 * @param waiter how it would wait for room
 * @param worker null unless it is one of this very pool's threads
 * @param mayBlock false on an event loop
 * @param isTooDeep whether one more body might overflow its stack
 * @param isInCallback whether it is some pool's thread, and is delivering an outcome
 * @param dropped gets the queued task that has been dropped for it, and whose outcome it has to deliver
 */
public record Caller(
        Run run,
        Waiter waiter,
        @Nullable Worker worker,
        boolean mayBlock,
        boolean isTooDeep,
        boolean isInCallback,
        TransactionState transaction,
        List<Task> dropped) {

    Task task() {
        return run.task;
    }

    /** A commit releases all of its calls before it waits for any, or a later commit's could overtake them. */
    public boolean hasTransactionToEnd() {
        return transaction == TransactionState.ACTIVE || task().has(Trait.WAS_HELD);
    }
}
