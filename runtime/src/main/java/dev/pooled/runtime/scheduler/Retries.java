package dev.pooled.runtime.scheduler;

import static java.util.Objects.requireNonNull;

import dev.pooled.runtime.base.Alarm;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The tasks that wait for the time of their next attempt. */
final class Retries {

    private final NavigableSet<Task> byDueTime =
            new TreeSet<>(Comparator.comparingLong(Retries::dueTimeOf).thenComparingInt(task -> task.ticket));

    static long dueTimeOf(Task task) {
        return requireNonNull(task.run).retryAt;
    }

    void add(Task task) {
        byDueTime.add(task);
    }

    void remove(Task task) {
        byDueTime.remove(task);
    }

    long nextDue() {
        return byDueTime.isEmpty() ? Alarm.NEVER : dueTimeOf(byDueTime.first());
    }

    @Nullable
    Task firstDueBy(long time) {
        return nextDue() <= time ? byDueTime.first() : null;
    }

    @Nullable
    Task lastDueAfter(long time) {
        return !byDueTime.isEmpty() && dueTimeOf(byDueTime.last()) > time ? byDueTime.last() : null;
    }
}
