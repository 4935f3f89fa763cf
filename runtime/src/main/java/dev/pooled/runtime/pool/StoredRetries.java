package dev.pooled.runtime.pool;

import dev.pooled.runtime.engine.Alarm;

/** What a pool's engine does not see of its durable tasks: those that wait in their database for a retry or for room. */
@FunctionalInterface
public interface StoredRetries {

    StoredRetries NONE = nanos -> Alarm.NEVER;

    /** How long to wait before looking again, or {@link Alarm#NEVER} if none is running here or falls due within this time. */
    long nanosUntilNextWithin(long nanos);
}
