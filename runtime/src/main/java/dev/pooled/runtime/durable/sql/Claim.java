package dev.pooled.runtime.durable.sql;

import org.jspecify.annotations.Nullable;

/**
 * A row that this replica has claimed.
 *
 * @param address where PostgreSQL has put this version of the row, or null on another database
 */
@SuppressWarnings("ArrayRecordComponent")
public record Claim(
        TaskRow task,
        RowVersion row,
        int format,
        byte[] data,
        @Nullable String address) {

    static final Sql COLUMNS = Sql.of("?, version, format, task_data", TaskRow.COLUMNS);

    static Claim of(Row row) {
        return new Claim(
                TaskRow.of(row),
                RowVersion.of(row),
                (int) row.number("format"),
                row.bytes("task_data"),
                row.textOrNull("address"));
    }
}
