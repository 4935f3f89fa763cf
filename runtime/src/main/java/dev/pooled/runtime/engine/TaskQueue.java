package dev.pooled.runtime.engine;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A FIFO queue that finds its oldest droppable task at once, however many undroppable ones are ahead of it. */
final class TaskQueue {

    private final TaskList droppable = new TaskList();
    private final TaskList undroppable = new TaskList();
    private int nextTicket;

    int size() {
        return droppable.size() + undroppable.size();
    }

    boolean contains(Task task) {
        return task.list == droppable || task.list == undroppable;
    }

    void add(Task task) {
        task.ticket = nextTicket++;
        (task.kind() == Task.Kind.BARE ? undroppable : droppable).add(task);
    }

    @Nullable
    Task oldest() {
        Task one = droppable.first();
        Task other = undroppable.first();
        if (one == null || other == null) {
            return one == null ? other : one;
        }
        // Tickets wrap around, so only their difference means anything.
        return one.ticket - other.ticket < 0 ? one : other;
    }

    @Nullable
    Task oldestDroppable() {
        return droppable.first();
    }

    List<Task> toList() {
        List<Task> tasks = droppable.toList();
        tasks.addAll(undroppable.toList());
        tasks.sort(Comparator.comparingInt(task -> task.ticket - nextTicket));
        return tasks;
    }
}
