package dev.pooled.runtime.scheduler;

import dev.pooled.TaskPriority;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queued tasks that may be dropped, oldest first for each priority and across all lanes. Only a pool that expires or
 * evicts tasks fills it.
 */
final class AgeIndex {

    private final List<IntrusiveList<TaskEntry>> byPriority = Stream.generate(IntrusiveList<TaskEntry>::new)
            .limit(TaskPriority.values().length)
            .toList();

    void add(Task task) {
        task.age = new TaskEntry(task);
        IntrusiveList.move(task.age, byPriority.get(task.priority()));
    }

    void remove(Task task) {
        if (task.age != null) {
            IntrusiveList.move(task.age, null);
            task.age = null;
        }
    }

    /** The task that expires first. */
    @Nullable
    Task oldest() {
        Task oldest = null;
        for (int priority = 0; priority < byPriority.size(); priority++) {
            oldest = Task.older(oldest, oldestOf(priority));
        }
        return oldest;
    }

    /** The oldest task of the lowest priority, unless that is above the newcomer's. */
    @Nullable
    Task victimFor(Task newcomer) {
        Task victim = null;
        for (int priority = byPriority.size() - 1; victim == null && priority >= newcomer.priority(); priority--) {
            victim = oldestOf(priority);
        }
        return victim;
    }

    private @Nullable Task oldestOf(int priority) {
        IntrusiveList<TaskEntry> entries = byPriority.get(priority);
        TaskEntry first;
        // An error can leave behind the entry of a task that is not in the queue.
        while ((first = entries.first()) != null && first.task.state != TaskState.QUEUED) {
            IntrusiveList.move(first, null);
        }
        return first == null ? null : first.task;
    }
}
