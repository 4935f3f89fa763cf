package dev.pooled.runtime.pool;

import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.report.StoredCounts;
import java.util.Optional;

/** What a pool's engine does not see: its durable tasks that wait in their database. */
public interface StoredBacklog {

    StoredBacklog NONE = new StoredBacklog() {};

    /** How long to wait before looking again, or {@link Alarm#NEVER} if no task runs here and no retry falls due within this time. */
    default long nanosUntilNextRetry(long within) {
        return Alarm.NEVER;
    }

    /** Empty if the database does not answer. This waits a moment for it at most. */
    default Optional<StoredCounts> counts() {
        return Optional.of(StoredCounts.NONE);
    }

    /** Whether this replica has left tasks unclaimed for want of room. This needs no query. */
    default boolean lacksRoom() {
        return false;
    }

    /** Why this replica cannot claim them, if so. */
    default Optional<String> problem() {
        return Optional.empty();
    }
}
