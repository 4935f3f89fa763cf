package dev.pooled;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A CDI event: a task failed, timed out or expired, or was refused after the transaction that it waited for.
 *
 * @param pool the pool's name
 * @param task the task's code, as {@code Class#method}
 * @param arguments the arguments of a {@link Pooled} method; empty for a task given to an executor
 * @param failure what went wrong
 */
public record TaskFailed(String pool, String task, List<@Nullable Object> arguments, Throwable failure) {

    /** Leaves the arguments out, so that they do not end up in logs. */
    @Override
    public String toString() {
        return task + " on pool " + pool + " failed with " + failure;
    }
}
