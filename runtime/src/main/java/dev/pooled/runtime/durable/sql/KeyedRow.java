package dev.pooled.runtime.durable.sql;

import static java.util.Objects.requireNonNull;

import dev.pooled.Duplicates;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A keyed task, as far as its place in the line goes.
 *
 * @param duplicates null for {@code KEEP_ALL}
 */
record KeyedRow(
        RowVersion row,
        String method,
        WakeUp key,
        String duplicateHash,
        @Nullable Duplicates duplicates,
        boolean isHead,
        long number) {

    static final Sql COLUMNS = Sql.of("task_instance, version, task_name, stage, sequence_number, ?", WakeUp.COLUMNS);

    /** Nothing but a claim raises the first version. */
    static final Sql HAS_NOT_BEGUN = Sql.of("version = 1");

    static KeyedRow of(Row row) {
        return new KeyedRow(
                RowVersion.of(row),
                row.text("task_name"),
                requireNonNull(WakeUp.of(row)),
                Objects.requireNonNullElse(row.textOrNull("duplicate_hash"), ""),
                row.has("duplicates")
                        ? row.text("duplicates").equals(Duplicates.KEEP_LAST.name())
                                ? Duplicates.KEEP_LAST
                                : Duplicates.KEEP_FIRST
                        : null,
                Stage.HEAD.isThatOf(row),
                row.has("sequence_number") ? row.number("sequence_number") : 0);
    }

    boolean hasBegun() {
        return row.version() > 1;
    }

    boolean excludes(KeyedRow other) {
        return (duplicates != null || other.duplicates != null) && duplicateHash.equals(other.duplicateHash);
    }
}
