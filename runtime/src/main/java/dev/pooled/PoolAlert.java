package dev.pooled;

/**
 * A CDI event: a pool has stayed past a threshold for two checks. It is not fired again until the pool has recovered,
 * except that {@link Kind#HUNG} is fired whenever more tasks are stuck.
 *
 * @param pool the pool's name
 * @param kind the threshold
 * @param message the figures, and what to change
 */
public record PoolAlert(String pool, Kind kind, String message) {

    /** The thresholds. */
    public enum Kind {
        /** Active tasks over {@code max-size} reached {@code alert.utilization}, with tasks waiting or no queue. */
        UTILIZATION,
        /** The queue is filled to {@code alert.queue-usage}, or would be with the stored tasks that wait for room. */
        QUEUE_USAGE,
        /** Tasks are being rejected, discarded or run by their callers. */
        REJECTING,
        /** A task, the stage that it returned or its callbacks have run for longer than {@code alert.hung-after}. */
        HUNG
    }
}
