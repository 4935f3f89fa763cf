package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.function.Predicate;

/**
 * Waits a few microseconds without parking, for as long as that pays. It yields rather than spins, so the thread that
 * it waits for can have its core. The fields are hints, and races on them are harmless.
 */
final class Spinner {

    /** These cost about as much CPU time as parking and being woken. */
    private static final int MAX_YIELDS = 24;

    private static final int MAX_SKIPS = 256;

    /** A wait this long gave the core to other work, from which only a parked thread wins it back at once. */
    private static final long LOST_CORE_NANOS = MILLISECONDS.toNanos(1);

    private static final int LOSSES_BEFORE_REST = 3;
    private static final long REST_NANOS = MILLISECONDS.toNanos(250);

    private final Host host;
    private long restUntil;
    private int losses;
    private int skips;
    private int skipsAfterMiss;

    Spinner(Host host) {
        this.host = host;
        this.restUntil = host.now();
    }

    /** Returns when the condition holds, or sooner. */
    @SuppressWarnings("ThreadPriorityCheck")
    <T> void await(T subject, Predicate<T> condition) {
        if (skips > 0) {
            skips--;
            return;
        }
        long start = host.now();
        if (start - restUntil < 0) {
            return;
        }
        boolean met = false;
        long waited = 0;
        for (int i = 0; i < MAX_YIELDS && !met && waited < LOST_CORE_NANOS; i++) {
            Thread.yield();
            met = condition.test(subject);
            waited = host.now() - start;
        }
        learn(met, start, waited);
    }

    private void learn(boolean met, long start, long waited) {
        // One lost core may be a garbage collection. A loss counts for as much as a thousand good waits.
        if (waited >= LOST_CORE_NANOS) {
            losses += 1000;
        } else if (losses > 0) {
            losses--;
        }
        if (losses >= LOSSES_BEFORE_REST * 1000) {
            losses -= 1000;
            restUntil = start + REST_NANOS;
        }
        if (!met) {
            skips = skipsAfterMiss;
            skipsAfterMiss = Math.min(2 * skipsAfterMiss + 1, MAX_SKIPS);
        } else if (skipsAfterMiss > 0) {
            skipsAfterMiss = 0;
        }
    }
}
