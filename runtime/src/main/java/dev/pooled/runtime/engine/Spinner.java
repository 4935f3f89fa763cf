package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.function.Predicate;

/**
 * Waits a few microseconds without parking, for as long as that pays. It yields rather than spins, so the thread that
 * it waits for can have its core. The fields are hints, and races on them are harmless.
 */
final class Spinner {

    private static final long PATIENCE_NANOS = MICROSECONDS.toNanos(20);
    private static final int MAX_YIELDS = 64;
    private static final int MAX_SKIPS = 256;

    /** A yield that takes this long gave the core to other work, from which only a parked thread wins it back. */
    private static final long LOST_CORE_NANOS = MICROSECONDS.toNanos(500);

    private static final int REST_PER_TIME_LOST = 100;
    private static final long MAX_REST_NANOS = SECONDS.toNanos(1);

    private final Host host;
    private long restUntil;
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
        long waited = 0;
        for (int i = 0; i < MAX_YIELDS && waited < PATIENCE_NANOS; i++) {
            Thread.yield();
            waited = host.now() - start;
            if (waited > LOST_CORE_NANOS) {
                restUntil = start + Math.min(waited * REST_PER_TIME_LOST, MAX_REST_NANOS);
            }
            if (condition.test(subject)) {
                skipsAfterMiss = 0;
                return;
            }
        }
        skips = skipsAfterMiss;
        skipsAfterMiss = Math.min(2 * skipsAfterMiss + 1, MAX_SKIPS);
    }
}
