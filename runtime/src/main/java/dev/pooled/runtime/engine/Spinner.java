package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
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

    /**
     * A yield that takes this long, in which the pool got little done, gave the core to other work. Only a parked thread
     * wins it back at once.
     */
    private static final long LOST_CORE_NANOS = MICROSECONDS.toNanos(500);

    /** One loss may be a garbage collection, so it takes several, each of which this many good waits make up for. */
    private static final int LOSS = 100;

    private static final int LOSSES_BEFORE_REST = 3;
    private static final long REST_NANOS = MILLISECONDS.toNanos(250);

    private final Host host;
    private final Ledger ledger;
    private final Pace pace;
    private long restUntil;
    private long longWaitEndedAt;
    private long completedByThen;
    private int debt;
    private int skips;
    private int skipsAfterMiss;

    Spinner(Host host, Ledger ledger, Pace pace) {
        this.pace = pace;
        this.host = host;
        this.ledger = ledger;
        this.restUntil = host.now();
        this.longWaitEndedAt = restUntil;
    }

    /** Returns when the condition holds, or sooner. */
    @SuppressWarnings("ThreadPriorityCheck")
    <T> void await(T subject, Predicate<T> condition) {
        if (!pace.isBrief()) {
            return;
        }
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
        boolean lostCore = waited >= LOST_CORE_NANOS && poolWasSlow(start + waited);
        restIfCoresAreScarce(lostCore, start);
        skipIfItKeepsMissing(met);
    }

    /** Since the last long wait: counting from the start of this one would make every wait read what workers write. */
    private boolean poolWasSlow(long now) {
        long completed = ledger.completed();
        boolean slow = (completed - completedByThen) * Pace.BRIEF_NANOS < now - longWaitEndedAt;
        longWaitEndedAt = now;
        completedByThen = completed;
        return slow;
    }

    private void restIfCoresAreScarce(boolean lostCore, long now) {
        if (lostCore && debt >= (LOSSES_BEFORE_REST - 1) * LOSS) {
            restUntil = now + REST_NANOS;
        } else if (lostCore) {
            debt += LOSS;
        } else if (debt > 0) {
            debt--;
        }
    }

    private void skipIfItKeepsMissing(boolean met) {
        if (!met) {
            skips = skipsAfterMiss;
            skipsAfterMiss = Math.min(2 * skipsAfterMiss + 1, MAX_SKIPS);
        } else if (skipsAfterMiss > 0) {
            skipsAfterMiss = 0;
        }
    }
}
