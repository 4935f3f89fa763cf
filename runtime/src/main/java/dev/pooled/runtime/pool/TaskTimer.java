package dev.pooled.runtime.pool;

/** Receives the times of each task that ran. */
@FunctionalInterface
public interface TaskTimer {

    TaskTimer NONE = (waitNanos, runNanos) -> {};

    void record(long waitNanos, long runNanos);

    default TaskTimer and(TaskTimer other) {
        if (this == NONE) {
            return other;
        }
        return (waitNanos, runNanos) -> {
            record(waitNanos, runNanos);
            other.record(waitNanos, runNanos);
        };
    }
}
