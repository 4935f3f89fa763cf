package dev.pooled.shop.probes;

import dev.pooled.PoolName;
import dev.pooled.PoolStats;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskInfo;
import jakarta.inject.Singleton;

/** Lets a test decide what the pools do. */
@Singleton
@PoolName("probe")
class Switches implements RejectionHandler {

    volatile RejectionPolicy policy = RejectionPolicy.ABORT;

    @Override
    public RejectionPolicy onRejection(TaskInfo task, PoolStats stats) {
        return policy;
    }
}
