package dev.pooled.runtime.durable.sql;

import dev.pooled.StoredTask;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the application may see of a row.
 *
 * @param pool the one that it was stored for
 */
@SuppressWarnings("ArrayRecordComponent")
public record TaskRow(
        String id,
        String method,
        String pool,
        StoredTask.State state,
        int attempts,
        Instant due,
        @Nullable String lastError,
        int format,
        byte[] data) {

    /** All but the two that may be large. */
    static final Sql SMALL_COLUMNS = Sql.of(
            "task_instance, version, task_name, picked, consecutive_failures, execution_time, due_time, last_failure, last_success, stage, format, ?",
            WakeUp.COLUMNS);

    static final Sql COLUMNS = Sql.of("?, last_error, task_data", SMALL_COLUMNS);

    static TaskRow of(Row row) {
        boolean failed = row.number("execution_time") == Micros.NEVER;
        String due = failed ? "last_failure" : "due_time";
        return new TaskRow(
                row.text("task_instance"),
                row.text("task_name"),
                row.text("pool"),
                row.isTrue("picked")
                        ? StoredTask.State.RUNNING
                        : failed ? StoredTask.State.FAILED : StoredTask.State.WAITING,
                (int) row.number("consecutive_failures"),
                Micros.toInstant(row.number(row.has(due) ? due : "execution_time")),
                row.textOrNull("last_error"),
                (int) row.number("format"),
                row.bytes("task_data"));
    }
}
