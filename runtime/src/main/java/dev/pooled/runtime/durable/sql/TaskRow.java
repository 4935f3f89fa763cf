package dev.pooled.runtime.durable.sql;

import dev.pooled.StoredTask;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What the application may see of a row. */
public record TaskRow(
        String id,
        String method,
        State state,
        int attempts,
        Instant due,
        @Nullable String lastError) implements StoredTask {

    static final Sql COLUMNS =
            Sql.of("task_instance, task_name, picked, consecutive_failures, execution_time, last_failure, last_error");

    static TaskRow of(Row row) {
        boolean failed = row.number("execution_time") == Micros.NEVER;
        return new TaskRow(
                row.text("task_instance"),
                row.text("task_name"),
                row.isTrue("picked") ? State.RUNNING : failed ? State.FAILED : State.WAITING,
                (int) row.number("consecutive_failures"),
                Micros.toInstant(row.number(failed && row.has("last_failure") ? "last_failure" : "execution_time")),
                row.textOrNull("last_error"));
    }
}
