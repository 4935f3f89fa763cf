package dev.pooled.runtime.durable.claim;

import dev.pooled.StoredTask;
import dev.pooled.runtime.durable.format.StoredCall;
import dev.pooled.runtime.durable.sql.TaskRow;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row as the application sees it. Its JSON is read only when it is asked for.
 *
 * @param known its method, or null if this build lacks that
 */
public record StoredTaskView(TaskRow row, @Nullable DurableMethod known) implements StoredTask {

    @Override
    public String id() {
        return row.id();
    }

    @Override
    public String method() {
        return row.method();
    }

    @Override
    public String pool() {
        return known == null ? row.pool() : known.entry().pool();
    }

    @Override
    public State state() {
        return row.state();
    }

    @Override
    public int attempts() {
        return row.attempts();
    }

    @Override
    public Instant due() {
        return row.due();
    }

    @Override
    public @Nullable String lastError() {
        return row.lastError();
    }

    @Override
    public String arguments() {
        List<String> names =
                known == null || row.format() > 1 ? List.of() : known.entry().parameterNames();
        return StoredCall.parseIfPossible(row.data()).argumentsAsJson(names);
    }

    @Override
    public Map<String, String> mdc() {
        return StoredCall.parseIfPossible(row.data()).context().mdc();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof StoredTaskView task && toString().equals(task.toString());
    }

    @Override
    public int hashCode() {
        return id().hashCode();
    }

    /** Without the arguments, which may be secrets. */
    @Override
    public String toString() {
        return "StoredTask[id=" + id() + ", method=" + method() + ", state=" + state() + ", attempts=" + attempts()
                + ", due=" + due() + "]";
    }
}
