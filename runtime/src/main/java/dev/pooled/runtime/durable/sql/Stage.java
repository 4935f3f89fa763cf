package dev.pooled.runtime.durable.sql;

import java.util.Locale;

/**
 * Where a keyed task is in the line of its key. The {@code execution_time} of one that may not be claimed yet is its due time
 * plus its stage's offset, so that claims never read it and the same index still finds it.
 */
enum Stage {
    /** It has the key, and may be claimed. It stays so through its retries. */
    HEAD(0),
    /** It is due, and waits for the key. */
    QUEUED(1L << 60),
    /** It is not due, and so holds nobody up. */
    LATER(1L << 61),
    /** It has failed for good. */
    OUT(Micros.NEVER);

    private final long offset;

    Stage(long offset) {
        this.offset = offset;
    }

    Sql offset() {
        return Sql.literal(offset);
    }

    boolean isThatOf(Row row) {
        return name().equalsIgnoreCase(row.textOrNull("stage"));
    }

    /** As it is written in the column {@code stage}. */
    Sql literal() {
        return Sql.of("'" + name().toLowerCase(Locale.ROOT) + "'");
    }
}
