package dev.pooled.runtime.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pooled.StoredTask;
import dev.pooled.StoredTask.State;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads and changes rows for the application. Each query is for one method, so that the index answers it. A task is in the
 * pool that its method has in this build, or else in the one that it was stored for.
 */
final class StoredTasks {

    private record Row(
            String id,
            String method,
            State state,
            int attempts,
            Instant due,
            @Nullable String lastError) implements StoredTask {}

    private final Map<String, String> knownPools;
    private final Sql sql;
    private final Dialect dialect;
    private final Clock clock;

    /** The map has the pool of each of this build's methods. */
    StoredTasks(Map<String, String> knownPools, Sql sql, Dialect dialect, Clock clock) {
        this.dialect = dialect;
        this.knownPools = knownPools;
        this.sql = sql;
        this.clock = clock;
    }

    /** The pool of each method that has rows. It skips through the index from one method to the next. */
    Map<String, String> poolsByMethod() {
        Map<String, String> pools = new LinkedHashMap<>();
        String after = "";
        while (true) {
            List<Map.Entry<String, String>> next = sql.query(
                    "select task_name, pool from pooled_tasks where task_name > ? order by task_name limit 1",
                    row -> Map.entry(row.getString(1), row.getString(2)),
                    after);
            if (next.isEmpty()) {
                return pools;
            }
            after = next.get(0).getKey();
            pools.put(after, knownPools.getOrDefault(after, next.get(0).getValue()));
        }
    }

    List<String> methodsOf(String pool) {
        return poolsByMethod().entrySet().stream()
                .filter(method -> method.getValue().equals(pool))
                .map(Map.Entry::getKey)
                .toList();
    }

    private static String where(State state) {
        return " from pooled_tasks where task_name = ? and "
                + switch (state) {
                    case WAITING -> "picked = false and execution_time < " + Micros.NEVER;
                    case RUNNING -> "picked = true";
                    case FAILED -> "picked = false and execution_time = " + Micros.NEVER;
                };
    }

    long count(List<String> methods, State state) {
        return methods.stream()
                .mapToLong(method -> sql.query("select count(*)" + where(state), row -> row.getLong(1), method)
                        .get(0))
                .sum();
    }

    List<StoredTask> list(List<String> methods, State state, int limit) {
        String query = "select task_instance, task_name, consecutive_failures, execution_time, last_failure, last_error"
                + where(state) + dialect.byDueTime() + " limit ?";
        return methods.stream()
                .flatMap(method -> sql.query(query, row -> read(row, state), method, limit).stream())
                .sorted(Comparator.comparing(StoredTask::due))
                .limit(limit)
                .toList();
    }

    private static StoredTask read(ResultSet row, State state) throws SQLException {
        byte[] error = row.getBytes("last_error");
        return new Row(
                row.getString("task_instance"),
                row.getString("task_name"),
                state,
                row.getInt("consecutive_failures"),
                Micros.toInstant(row.getLong(state == State.FAILED ? "last_failure" : "execution_time")),
                error == null ? null : new String(error, UTF_8));
    }

    /** Returns the task's method, if the task is one of these methods' and was not running. */
    Optional<String> retry(List<String> methods, String id) {
        return methods.stream()
                .filter(method -> sql.update(
                        "update pooled_tasks set execution_time = ?, consecutive_failures = 0, version = version + 1"
                                + " where task_instance = ? and task_name = ? and picked = false",
                        Micros.of(clock.instant()),
                        id,
                        method))
                .findFirst();
    }

    boolean delete(List<String> methods, String id) {
        return methods.stream()
                .anyMatch(method -> sql.update(
                        "delete from pooled_tasks where task_instance = ? and task_name = ? and picked = false",
                        id,
                        method));
    }
}
