package dev.pooled.benchmarks;

import dev.pooled.PoolStats;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskInfo;
import jakarta.inject.Singleton;

/** Gives the pool {@code tuned} whichever policy a benchmark wants. */
@Singleton
class ChosenPolicy implements RejectionHandler {

    volatile RejectionPolicy policy = RejectionPolicy.BLOCK;

    @Override
    public RejectionPolicy onRejection(TaskInfo task, PoolStats stats) {
        return policy;
    }
}
