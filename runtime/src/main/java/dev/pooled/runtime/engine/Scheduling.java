package dev.pooled.runtime.engine;

import org.jspecify.annotations.Nullable;

/**
 * A pool's settings for keys, rates and retries. Times are in nanoseconds.
 *
 * @param keyCapacity the places in the queue that one key may take, or null for half of them
 */
public record Scheduling(
        int maxRunningPerKey,
        @Nullable Integer keyCapacity,
        Rates rates,
        boolean paused,
        long retryDelay,
        long retryMaxDelay) {

    /** The time between two starts, in the pool and for one key. Zero means no limit. */
    public record Rates(long interval, long keyInterval) {

        public static final Rates NONE = new Rates(0, 0);
    }
}
