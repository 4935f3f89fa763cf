package dev.pooled.runtime.scheduler;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/** Spaces starts out to a rate, by the generic cell rate algorithm. */
final class Permits {

    /** A start may come this early, so that a timer which is this late costs no throughput. */
    static final long TOLERANCE_NANOS = MILLISECONDS.toNanos(10);

    private static final long LONG_AGO = Long.MIN_VALUE / 2;
    private static final double FAR_AHEAD = 1e17;

    /** Of a key, the tasks that have a slot and are about to start. A permit is taken at the start itself, which may be delayed. */
    int promised;

    /** When the last start was due. */
    private long last = LONG_AGO;

    /** The earliest time at which one more task may get a slot, beside those that have one and have not started. */
    long nextAt(long interval, long now, int ready) {
        if (interval == 0) {
            return now;
        }
        return Math.max(last + interval, now) + (long) Math.min((double) ready * interval, FAR_AHEAD) - TOLERANCE_NANOS;
    }

    /** Returns whether this start follows the last as closely as the rate allows. */
    boolean take(long interval, long now) {
        if (interval == 0) {
            return false;
        }
        boolean paced = last + interval >= now;
        last = Math.min(Math.max(last + interval, now), now + TOLERANCE_NANOS);
        return paced;
    }

    /** From when on the past starts no longer matter. */
    long forgottenAt(long interval) {
        return interval == 0 ? LONG_AGO : last + interval;
    }
}
