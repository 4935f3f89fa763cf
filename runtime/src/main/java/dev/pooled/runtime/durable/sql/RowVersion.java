package dev.pooled.runtime.durable.sql;

/** A row as it was when it was read. Whoever claims a row or ends a claim raises its version. */
public record RowVersion(String id, long version) {

    static RowVersion of(Row row) {
        return new RowVersion(row.text("task_instance"), row.number("version"));
    }
}
