package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

/** How long a pool's tasks have lately been running. Written under the pool's lock, and read without it as a hint. */
final class Pace {

    /** A task that is this brief is over sooner than a thread is parked and woken. */
    static final long BRIEF_NANOS = MICROSECONDS.toNanos(20);

    /** Workers that share tasks this tiny lose more to moving memory between their cores than they gain. */
    static final long TINY_NANOS = MICROSECONDS.toNanos(1);

    /** It takes this many tiny tasks in a row to make up for a long one, and as many at first. */
    static final int TINY_STREAK = 2_000;

    /** Lets a tiny task be interrupted by the system now and then. */
    private static final long TOLERATED_EXCESS_NANOS = MICROSECONDS.toNanos(100);

    private static final long MAX_EXCESS_NANOS = TOLERATED_EXCESS_NANOS + TINY_STREAK * TINY_NANOS;

    private boolean brief;

    /** By how much recent tasks together ran longer than tiny ones would have. */
    private long excessNanos = MAX_EXCESS_NANOS;

    /** Writes only what changes, since every waiting caller reads this object. */
    void record(long runNanos) {
        if (brief != (runNanos < BRIEF_NANOS)) {
            brief = !brief;
        }
        if (excessNanos > 0 || runNanos > TINY_NANOS) {
            excessNanos = Math.min(excessNanos + runNanos - TINY_NANOS, MAX_EXCESS_NANOS);
        }
    }

    void recordHoldUp() {
        excessNanos = MAX_EXCESS_NANOS;
    }

    /** Whether the last task was brief. */
    boolean isBrief() {
        return brief;
    }

    /** Whether tasks have been tiny, on average, for a good while. */
    boolean isTiny() {
        return excessNanos <= TOLERATED_EXCESS_NANOS;
    }
}
