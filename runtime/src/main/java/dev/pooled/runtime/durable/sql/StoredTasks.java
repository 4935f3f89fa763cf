package dev.pooled.runtime.durable.sql;

import dev.pooled.StoredTask;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and changes rows for the application. A task is in the pool that its method has in this build, or else in the one
 * that it was stored for.
 */
public final class StoredTasks {

    /**
     * One pool's tasks in figures.
     *
     * @param lagSeconds how long the oldest task that is due has been waiting
     */
    public record Figures(Map<StoredTask.State, Long> counts, double lagSeconds) {

        public static final Figures NONE = new Figures(Map.of(), 0);

        Figures plus(Figures other) {
            Map<StoredTask.State, Long> sums = new HashMap<>(counts);
            other.counts.forEach((state, count) -> sums.merge(state, count, Long::sum));
            return new Figures(sums, Math.max(lagSeconds, other.lagSeconds));
        }
    }

    private final Database database;
    private final Dialect dialect;
    private final Map<String, String> knownPools;

    /** The map has the pool of each of this build's methods. */
    public StoredTasks(Database database, Map<String, String> knownPools) {
        this.database = database;
        this.dialect = database.dialect();
        this.knownPools = knownPools;
    }

    /** The ids of the methods that have rows. */
    public List<String> methodIds() {
        return database.run(dialect.methodIds()).map(row -> row.text("task_name"));
    }

    /** Those of a pool's methods that have rows. */
    public List<String> methodsOf(String pool) {
        return methodIds().stream().filter(id -> pool.equals(poolOf(id))).toList();
    }

    private @Nullable String poolOf(String method) {
        return knownPools.containsKey(method)
                ? knownPools.get(method)
                : database
                        .run(Sql.of("select pool from {schema}.pooled_tasks where task_name = ? limit 1", method))
                        .map(row -> row.text("pool"))
                        .stream()
                        .findFirst()
                        .orElse(null);
    }

    /** By pool, in one query. */
    public Map<String, Figures> figures() {
        Map<String, Figures> figures = new HashMap<>();
        Sql query = Sql.of(
                "select task_name, pool, count(case when ? then 1 end) as waiting, count(case when ? then 1 end) as running,"
                        + " count(case when ? then 1 end) as failed, ? - min(case when ? then execution_time end) as lag"
                        + " from {schema}.pooled_tasks group by task_name, pool",
                isIn(StoredTask.State.WAITING),
                isIn(StoredTask.State.RUNNING),
                isIn(StoredTask.State.FAILED),
                dialect.now(),
                isIn(StoredTask.State.WAITING));
        for (Row row : database.run(query).rows()) {
            Map<StoredTask.State, Long> counts = Stream.of(StoredTask.State.values())
                    .collect(Collectors.toMap(
                            state -> state, state -> row.number(state.name().toLowerCase(Locale.ROOT))));
            double lag = row.has("lag") ? Math.max(row.number("lag"), 0) / 1e6 : 0;
            figures.merge(
                    knownPools.getOrDefault(row.text("task_name"), row.text("pool")),
                    new Figures(counts, lag),
                    Figures::plus);
        }
        return figures;
    }

    private static Sql isIn(StoredTask.State state) {
        return Sql.of(
                switch (state) {
                    case WAITING -> "picked = false and execution_time < " + Micros.NEVER;
                    case RUNNING -> "picked = true";
                    case FAILED -> "picked = false and execution_time = " + Micros.NEVER;
                });
    }

    public long count(List<String> methods, StoredTask.State state) {
        Sql query = Sql.of(
                "select count(*) as tasks from {schema}.pooled_tasks where task_name in (?) and ?",
                Sql.list(methods.stream()),
                isIn(state));
        return methods.isEmpty() ? 0 : database.run(query).rows().get(0).number("tasks");
    }

    /** Each method has a query of its own, so that the index gives its rows in order. */
    public List<StoredTask> list(List<String> methods, StoredTask.State state, int limit) {
        return methods.stream()
                .map(method -> Sql.of(
                        "select ? from {schema}.pooled_tasks where task_name = ? and ? ? limit ?",
                        TaskRow.COLUMNS,
                        method,
                        isIn(state),
                        dialect.byDueTime(),
                        limit))
                .<StoredTask>flatMap(query -> database.run(query).map(TaskRow::of).stream())
                .sorted(Comparator.comparing(StoredTask::due))
                .limit(limit)
                .toList();
    }

    /** Returns false unless the task is of one of these methods, and is not running. */
    public boolean retry(List<String> methods, String id) {
        return change(
                Sql.of(
                        "update {schema}.pooled_tasks set execution_time = ?, consecutive_failures = 0, version = version + 1",
                        dialect.now()),
                methods,
                id);
    }

    public boolean delete(List<String> methods, String id) {
        return change(Sql.of("delete from {schema}.pooled_tasks"), methods, id);
    }

    /** The method and the state are wrapped so that no planner takes their index in place of the primary key. */
    private boolean change(Sql statement, List<String> methods, String id) {
        Sql change = Sql.of(
                "? where task_instance = ? and concat(task_name, '') in (?) and picked is not true",
                statement,
                id,
                Sql.list(methods.stream()));
        return !methods.isEmpty() && database.run(change).count() > 0;
    }
}
