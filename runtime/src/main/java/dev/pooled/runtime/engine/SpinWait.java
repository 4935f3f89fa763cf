package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.pooled.runtime.scheduler.Pace;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Waits a few microseconds without parking, for as long as that pays. It yields, so that the thread that it waits for
 * can have its core. If other work would take that core instead, it busy-waits. After each miss it skips twice as many
 * waits as after the last. The fields are hints, and races on them are harmless.
 */
final class SpinWait {

    // Either costs about as much CPU time as parking and being woken.
    static final int MAX_YIELDS = 24;
    static final long MAX_SPIN_NANOS = MICROSECONDS.toNanos(10);

    /** A yield that takes this long, while the pool gets little done, gave the core to other work. */
    static final long LOST_CORE_NANOS = MICROSECONDS.toNanos(500);

    /** For how long it then busy-waits instead of yielding. */
    static final long SCARCITY_NANOS = MILLISECONDS.toNanos(250);

    /** For a clock that is too coarse to end a spin. */
    private static final int MAX_SPINS = 2_000;

    private static final int MAX_SKIPS = 256;

    /** One lost core may be a garbage collection, so it takes several. This many good waits make up for one. */
    private static final int LOSS_WEIGHT = 100;

    private static final int LOSSES_IF_SCARCE = 3;

    private final LongSupplier clock;
    private final LongSupplier completedTasks;
    private final Runnable yielder;
    private long coresScarceUntil;
    private long longWaitEndedAt;
    private long completedByThen;
    private int losses;
    private int skips;
    private int skipsAfterMiss;

    SpinWait(LongSupplier clock, LongSupplier completedTasks, Runnable yielder) {
        this.clock = clock;
        this.completedTasks = completedTasks;
        this.yielder = yielder;
    }

    /** Returns when the condition holds, or sooner. */
    <T> void await(T subject, Predicate<T> condition) {
        if (skips > 0) {
            skips--;
            return;
        }
        long start = clock.getAsLong();
        boolean met = start < coresScarceUntil ? spin(subject, condition, start) : yieldCore(subject, condition, start);
        if (!met) {
            skips = skipsAfterMiss;
            skipsAfterMiss = Math.min(2 * skipsAfterMiss + 1, MAX_SKIPS);
        } else if (skipsAfterMiss > 0) {
            skipsAfterMiss = 0;
        }
    }

    private <T> boolean spin(T subject, Predicate<T> condition, long start) {
        boolean met = false;
        for (int i = 0; i < MAX_SPINS && !met && clock.getAsLong() - start < MAX_SPIN_NANOS; i++) {
            Thread.onSpinWait();
            met = condition.test(subject);
        }
        return met;
    }

    private <T> boolean yieldCore(T subject, Predicate<T> condition, long start) {
        boolean met = false;
        long waited = 0;
        for (int i = 0; i < MAX_YIELDS && !met && waited < LOST_CORE_NANOS; i++) {
            yielder.run();
            met = condition.test(subject);
            waited = clock.getAsLong() - start;
        }
        noteIfCoresAreScarce(waited >= LOST_CORE_NANOS && poolWasSlow(start + waited), start);
        return met;
    }

    /** Counts from the last long wait. Counting from the start of this one would make every wait read the counter. */
    private boolean poolWasSlow(long now) {
        long completed = completedTasks.getAsLong();
        boolean slow = (completed - completedByThen) * Pace.BRIEF_NANOS < now - longWaitEndedAt;
        longWaitEndedAt = now;
        completedByThen = completed;
        return slow;
    }

    private void noteIfCoresAreScarce(boolean lostCore, long now) {
        if (lostCore && losses >= (LOSSES_IF_SCARCE - 1) * LOSS_WEIGHT) {
            coresScarceUntil = now + SCARCITY_NANOS;
        } else if (lostCore) {
            losses += LOSS_WEIGHT;
        } else if (losses > 0) {
            losses--;
        }
    }
}
