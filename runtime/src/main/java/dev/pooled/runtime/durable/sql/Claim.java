package dev.pooled.runtime.durable.sql;

import org.jspecify.annotations.Nullable;

/**
 * A row that this replica has claimed.
 *
 * @param wakeUp what its end has to add, or null if it has no key
 * @param address where PostgreSQL has put this version of the row, or null on another database
 * @param isDone whether an earlier attempt has committed, and has only {@linkplain Take#MARK marked} the row
 * @param isOutOfTurn whether it has a key and is no head, because other code has made it due
 */
public record Claim(
        TaskRow task,
        RowVersion row,
        @Nullable WakeUp wakeUp,
        @Nullable String address,
        boolean isDone,
        boolean isOutOfTurn) {

    static Claim of(Row row) {
        return new Claim(
                TaskRow.of(row),
                RowVersion.of(row),
                WakeUp.of(row),
                row.textOrNull("address"),
                row.has("key_hash") && row.has("last_success"),
                row.has("stage") && !row.text("stage").equals("head"));
    }
}
