package dev.pooled.runtime.engine;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The queue, and the one place that chooses the next task. The order is first in, first out. Tasks that may be dropped
 * have a list of their own, so that the oldest of them is found at once. Guarded by the engine's lock.
 */
final class Backlog {

    private final IntrusiveList<Task> droppable = new IntrusiveList<>();
    private final IntrusiveList<Task> undroppable = new IntrusiveList<>();
    private int nextTicket;

    /** Gives a task its place in the order, and returns the list that it is to join. */
    IntrusiveList<Task> listFor(Task task) {
        task.ticket = nextTicket++;
        return task.isDroppable() ? droppable : undroppable;
    }

    /** The task that gets the next free slot. */
    @Nullable
    Task next() {
        Task one = droppable.first();
        Task other = undroppable.first();
        if (one == null || other == null) {
            return one == null ? other : one;
        }
        // Tickets wrap around, so only their difference means anything.
        return one.ticket - other.ticket < 0 ? one : other;
    }

    /** The task that expires first, and that {@code discard-oldest} drops. */
    @Nullable
    Task oldestDroppable() {
        return droppable.first();
    }

    /** Oldest first. */
    List<Task> toList() {
        List<Task> tasks = droppable.toList();
        tasks.addAll(undroppable.toList());
        tasks.sort(Comparator.comparingInt(task -> task.ticket - nextTicket));
        return tasks;
    }
}
