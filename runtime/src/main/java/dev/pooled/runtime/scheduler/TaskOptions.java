package dev.pooled.runtime.scheduler;

import static java.util.Objects.requireNonNull;

import dev.pooled.TaskPriority;
import org.jspecify.annotations.Nullable;

/**
 * How a task is to be scheduled.
 *
 * @param attempts how often it may run in all
 * @param parent the task that it is a subtask of
 */
public record TaskOptions(
        @Nullable TaskKey key,
        TaskPriority priority,
        int attempts,
        @Nullable Task parent) {

    public static final TaskOptions DEFAULT = new TaskOptions(null, TaskPriority.NORMAL, 1, null);

    public TaskOptions withKey(@Nullable TaskKey key) {
        return new TaskOptions(key, priority, attempts, parent);
    }

    public TaskOptions withPriority(TaskPriority priority) {
        return new TaskOptions(key, requireNonNull(priority), attempts, parent);
    }

    public static TaskOptions subtaskOf(Task parent) {
        return new TaskOptions(null, parent.options().priority(), 1, parent);
    }
}
