package dev.pooled.runtime.scheduler;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.runtime.base.Failures;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A pool's settings for keys, rates and retries. Times are in nanoseconds.
 *
 * @param keyCapacity the places in the queue that one key may take, or null for as many as are still free
 */
public record Scheduling(
        int maxRunningPerKey,
        @Nullable Integer keyCapacity,
        Rates rates,
        boolean paused,
        long retryDelay,
        long retryMaxDelay) {

    private static final double MAX_JITTER = 0.2;

    /**
     * The wait after a failed attempt, unless the failure asks for another. It doubles with each attempt, up to the maximum, and a
     * little is added so that retries spread out.
     */
    public long delayAfter(int attempt, Throwable failure) {
        Duration requested = Failures.requestedDelay(failure);
        double delay = Math.min(Math.scalb((double) retryDelay, attempt - 1), (double) retryMaxDelay);
        return requested == null
                ? (long) (delay * (1 + ThreadLocalRandom.current().nextDouble(MAX_JITTER)))
                : NANOSECONDS.convert(requested);
    }

    /** The time between two starts, in the pool and for one key. Zero means no limit. */
    public record Rates(long interval, long keyInterval) {

        public static final Rates NONE = new Rates(0, 0);
    }
}
