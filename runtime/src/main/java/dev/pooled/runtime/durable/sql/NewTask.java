package dev.pooled.runtime.durable.sql;

import dev.pooled.Duplicates;
import org.jspecify.annotations.Nullable;

/**
 * A call to be stored.
 *
 * @param runAt the {@code Instant} or {@code Duration} that says how soon it may run, or null for now
 * @param key null if it waits for no other task
 */
@SuppressWarnings("ArrayRecordComponent")
public record NewTask(
        String method,
        String pool,
        byte[] data,
        @Nullable Object runAt,
        @Nullable Key key) {

    /** The line that a call joins, and what makes others its duplicates. */
    public record Key(String hash, String duplicateHash, Duplicates duplicates) {}
}
