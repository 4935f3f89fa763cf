package dev.pooled.runtime.future;

import dev.pooled.Outcome;
import org.jspecify.annotations.Nullable;

/** A task's end of a future: where its outcome goes. Any thread may settle it, any number of times. */
public interface Promise {

    PoolFuture<?> future();

    /** Called once, by the task, before it is submitted. */
    void producedBy(Producer task);

    /** Completes the future, and runs its stages. The result is the value or the failure. */
    void settle(Outcome outcome, @Nullable Object result);

    /** Completes the future if that can be done without running its stages. They are left to {@link #settle}. */
    void settleAheadOfStages(Outcome outcome, @Nullable Object result);
}
