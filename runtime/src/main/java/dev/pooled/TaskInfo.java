package dev.pooled;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Describes a task.
 *
 * @param pool the pool's name
 * @param name the task's code, as {@code Class#method}
 * @param arguments the arguments of a {@link Pooled} method; empty for a task given to an executor
 * @param started whether the task has begun to run, and so may have had effects
 */
public record TaskInfo(String pool, String name, List<@Nullable Object> arguments, boolean started) {

    /** Leaves the arguments out, so that they do not end up in logs. */
    @Override
    public String toString() {
        return name + " on pool " + pool;
    }
}
