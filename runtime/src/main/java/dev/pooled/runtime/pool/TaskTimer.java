package dev.pooled.runtime.pool;

import dev.pooled.Outcome;

/** Receives the times of each task that ran, and the outcome of each that did not succeed. */
@FunctionalInterface
public interface TaskTimer {

    TaskTimer NONE = (waitNanos, runNanos) -> {};

    void record(long waitNanos, long runNanos);

    default void ended(Outcome outcome) {}

    default TaskTimer and(TaskTimer other) {
        if (this == NONE) {
            return other;
        }
        TaskTimer first = this;
        return new TaskTimer() {
            @Override
            public void record(long waitNanos, long runNanos) {
                first.record(waitNanos, runNanos);
                other.record(waitNanos, runNanos);
            }

            @Override
            public void ended(Outcome outcome) {
                first.ended(outcome);
                other.ended(outcome);
            }
        };
    }
}
