package dev.pooled.runtime.engine;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The tasks that wait for the time of their next attempt. Guarded by the engine's lock. */
final class Retries {

    private static final double MAX_JITTER = 0.2;

    private final NavigableSet<Task> byDueTime =
            new TreeSet<>(Comparator.<Task>comparingLong(task -> task.deadline).thenComparingInt(task -> task.ticket));

    /** The wait doubles with each failed attempt, up to the maximum. A little is added so that retries spread out. */
    static long delayAfter(int failedAttempts, Scheduling settings) {
        double delay = Math.min(
                Math.scalb((double) settings.retryDelay(), failedAttempts - 1), (double) settings.retryMaxDelay());
        return (long) (delay * (1 + ThreadLocalRandom.current().nextDouble(MAX_JITTER)));
    }

    void add(Task task) {
        byDueTime.add(task);
    }

    void remove(Task task) {
        byDueTime.remove(task);
    }

    long nextDue() {
        return byDueTime.isEmpty() ? Alarm.NEVER : byDueTime.first().deadline;
    }

    @Nullable
    Task firstDueBy(long time) {
        return nextDue() <= time ? byDueTime.first() : null;
    }

    @Nullable
    Task lastDueAfter(long time) {
        return !byDueTime.isEmpty() && byDueTime.last().deadline > time ? byDueTime.last() : null;
    }
}
