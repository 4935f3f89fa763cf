package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.function.Predicate;

/**
 * Waits a few microseconds without parking, for as long as that pays. It yields, so that the thread that it waits for
 * can have its core, unless other work would take that core instead. The fields are hints, and races on them are
 * harmless.
 */
final class Spinner {

    // Either costs about as much CPU time as parking and being woken.
    private static final int MAX_YIELDS = 24;
    private static final long MAX_SPIN_NANOS = MICROSECONDS.toNanos(10);

    /** For a clock that is too coarse to end a spin. */
    private static final int MAX_SPINS = 2_000;

    private static final int MAX_SKIPS = 256;

    /** A yield that takes this long, while the pool gets little done, gave the core to other work. */
    private static final long LOST_CORE_NANOS = MICROSECONDS.toNanos(500);

    /** One loss may be a garbage collection, so it takes several, each of which this many good waits make up for. */
    private static final int LOSS = 100;

    private static final int LOSSES_IF_SCARCE = 3;
    private static final long SCARCITY_NANOS = MILLISECONDS.toNanos(250);

    private final Host host;
    private final Ledger ledger;
    private final Pace pace;
    private long coresScarceUntil;
    private long longWaitEndedAt;
    private long completedByThen;
    private int debt;
    private int skips;
    private int skipsAfterMiss;

    Spinner(Host host, Ledger ledger, Pace pace) {
        this.host = host;
        this.ledger = ledger;
        this.pace = pace;
        this.coresScarceUntil = host.now();
        this.longWaitEndedAt = coresScarceUntil;
    }

    /** Returns when the condition holds, or sooner. */
    <T> void await(T subject, Predicate<T> condition) {
        if (!pace.isBrief()) {
            return;
        }
        if (skips > 0) {
            skips--;
            return;
        }
        long start = host.now();
        boolean coresScarce = start - coresScarceUntil < 0;
        skipIfItKeepsMissing(coresScarce ? spin(subject, condition, start) : giveWay(subject, condition, start));
    }

    private <T> boolean spin(T subject, Predicate<T> condition, long start) {
        boolean met = false;
        for (int i = 0; i < MAX_SPINS && !met && host.now() - start < MAX_SPIN_NANOS; i++) {
            Thread.onSpinWait();
            met = condition.test(subject);
        }
        return met;
    }

    @SuppressWarnings("ThreadPriorityCheck")
    private <T> boolean giveWay(T subject, Predicate<T> condition, long start) {
        boolean met = false;
        long waited = 0;
        for (int i = 0; i < MAX_YIELDS && !met && waited < LOST_CORE_NANOS; i++) {
            Thread.yield();
            met = condition.test(subject);
            waited = host.now() - start;
        }
        noteIfCoresAreScarce(waited >= LOST_CORE_NANOS && poolWasSlow(start + waited), start);
        return met;
    }

    /** Since the last long wait: counting from the start of this one would make every wait read what workers write. */
    private boolean poolWasSlow(long now) {
        long completed = ledger.completed();
        boolean slow = (completed - completedByThen) * Pace.BRIEF_NANOS < now - longWaitEndedAt;
        longWaitEndedAt = now;
        completedByThen = completed;
        return slow;
    }

    private void noteIfCoresAreScarce(boolean lostCore, long now) {
        if (lostCore && debt >= (LOSSES_IF_SCARCE - 1) * LOSS) {
            coresScarceUntil = now + SCARCITY_NANOS;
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
