package dev.pooled.runtime.advice;

import dev.pooled.runtime.scheduler.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.function.ToLongFunction;

/**
 * What a pool did in one period.
 *
 * @param cpuNanos what its threads computed; zero if unknown
 * @param stalledShare the share of their run time that tasks stood in line for a processor; NaN if unknown
 */
public record Load(Instant began, Instant ended, Snapshot from, Snapshot to, long cpuNanos, double stalledShare) {

    /** Fewer say too little about a load. */
    static final int MIN_TASKS = 20;

    long increase(ToLongFunction<Snapshot> figure) {
        return figure.applyAsLong(to) - figure.applyAsLong(from);
    }

    /** For how long the pool had tasks. A body that never returns makes all the time before the period count too. */
    double busySeconds() {
        return Math.max(
                        Math.min(
                                increase(Snapshot::busyNanos),
                                Duration.between(began, ended).toNanos()),
                        1)
                / 1e9;
    }

    double busyShare() {
        return Math.min(busySeconds() * 1e9 / Duration.between(began, ended).toNanos(), 1);
    }

    long ranOnWorkers() {
        return Math.max(increase(Snapshot::completed) - increase(Snapshot::callerRuns), 0);
    }

    /** A task that was turned away tells of the demand too, once one has run to show what such a task takes. */
    boolean hasEnoughTasks() {
        return ranOnWorkers() > 0 && increase(Snapshot::completed) + increase(Snapshot::lost) >= MIN_TASKS;
    }
}
