package dev.pooled.runtime.pool;

import dev.pooled.runtime.engine.Alarm;

/** The retries that a pool's durable tasks are waiting for in their database, where its engine does not see them. */
@FunctionalInterface
public interface StoredRetries {

    StoredRetries NONE = nanos -> Alarm.NEVER;

    /** How long to wait before looking again, or {@link Alarm#NEVER} if no retry is running here or falls due within this time. */
    long nanosUntilNextWithin(long nanos);
}
