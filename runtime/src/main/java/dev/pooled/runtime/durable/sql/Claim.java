package dev.pooled.runtime.durable.sql;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A row that this replica has claimed.
 *
 * @param wakeUp what its end has to add, or null if it has no key
 * @param address where PostgreSQL has put this version of the row, or null on another database
 * @param isDone whether an earlier attempt has committed, and has only {@linkplain Take#MARK marked} the row
 * @param isOutOfTurn whether it has a key and is no head, because other code has made it due
 * @param waitedNanos for how long it had been due, by the database's clock
 * @param keyWaitNanos how much of that went by before its key gave it its turn
 */
public record Claim(
        TaskRow task,
        RowVersion row,
        @Nullable WakeUp wakeUp,
        @Nullable String address,
        boolean isDone,
        boolean isOutOfTurn,
        long waitedNanos,
        long keyWaitNanos) {

    /** The row also has the database's {@code clock}. */
    static Claim of(Row row) {
        TaskRow task = TaskRow.of(row);
        // SQL by hand may have made it due at the time 0.
        long waited = task.due().equals(Instant.EPOCH) ? 0 : row.number("clock") - Micros.of(task.due());
        return new Claim(
                task,
                RowVersion.of(row),
                WakeUp.of(row),
                row.textOrNull("address"),
                row.has("key_hash") && row.has("last_success"),
                row.has("stage") && !Stage.HEAD.isThatOf(row),
                MICROSECONDS.toNanos(Math.max(waited, 0)),
                MICROSECONDS.toNanos(
                        Math.max(Math.min(waited, row.number("execution_time") - Micros.of(task.due())), 0)));
    }
}
