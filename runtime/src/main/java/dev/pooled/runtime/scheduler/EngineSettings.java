package dev.pooled.runtime.scheduler;

import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;

/**
 * How one engine behaves. Times are in nanoseconds, and a timeout of 0 means none.
 *
 * @param threadsFirst whether to grow to the maximum before queueing
 * @param threadPerTask whether each thread runs one task only, as virtual threads should
 */
public record EngineSettings(
        String pool,
        PoolLimits limits,
        RejectionPolicy policy,
        boolean threadsFirst,
        boolean threadPerTask,
        long keepAlive,
        boolean coreTimesOut,
        long queueTimeout,
        long runTimeout,
        int maxPendingStages,
        Scheduling scheduling) {

    boolean hasTimeout() {
        return queueTimeout > 0 || runTimeout > 0;
    }

    /** The largest maximum size that such a pool may have. */
    public static int threadCeiling(boolean threadPerTask) {
        return threadPerTask ? PoolLimits.MAX_VIRTUAL_THREADS : PoolLimits.MAX_PLATFORM_THREADS;
    }

    /** What the configuration keys of a pool begin with, for look-ups and for messages that name a key. */
    public static String keyPrefix(String pool) {
        return "quarkus.pooled." + (pool.contains(".") ? '"' + pool + '"' : pool) + ".";
    }
}
