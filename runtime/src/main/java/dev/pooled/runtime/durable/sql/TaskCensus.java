package dev.pooled.runtime.durable.sql;

import dev.pooled.StoredTask;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Counts the tasks of each pool. A task is in the pool that its method has in this build, or else in the one that it
 * was stored for.
 */
public final class TaskCensus {

    /** A worker that has not been heard of for this long is not going to give any key its turn. */
    private static final Duration SILENCE = Duration.ofSeconds(10);

    /**
     * One pool's tasks in figures.
     *
     * @param due those that are due and not running
     * @param lagSeconds how long the oldest of those has been waiting for a replica, and not for its key
     */
    public record Figures(Map<StoredTask.State, Long> counts, long due, double lagSeconds) {

        public static final Figures NONE = new Figures(Map.of(), 0, 0);

        Figures plus(Figures other) {
            Map<StoredTask.State, Long> sums = new HashMap<>(counts);
            other.counts.forEach((state, count) -> sums.merge(state, count, Long::sum));
            return new Figures(sums, due + other.due, Math.max(lagSeconds, other.lagSeconds));
        }
    }

    private final Database database;
    private final Dialect dialect;
    private final Map<String, String> knownPools;

    /** The map has the pool of each of this build's methods. */
    public TaskCensus(Database database, Map<String, String> knownPools) {
        this.database = database;
        this.dialect = database.dialect();
        this.knownPools = knownPools;
    }

    /** By pool, in one query. While no worker runs, no key gets a head, so then the lag is that of any task. */
    public Map<String, Figures> figures() {
        Sql now = dialect.now();
        Sql waiting = TaskFilter.isIn(StoredTask.State.WAITING);
        Sql query = Sql.of(
                """
                select task_name, pool, count(case when ? then 1 end) as waiting, count(case when ? then 1 end) as running,
                    count(case when ? then 1 end) as failed,
                    count(case when ? and coalesce(due_time, execution_time) <= ? then 1 end) as due,
                    ? - min(case when ? then execution_time end) as claimable_lag,
                    ? - min(case when ? then coalesce(due_time, execution_time) end) as any_lag,
                    (select count(*) from {schema}.pooled_replicas where heartbeat > ? - ?) as workers
                from {schema}.pooled_tasks group by task_name, pool""",
                waiting,
                TaskFilter.isIn(StoredTask.State.RUNNING),
                TaskFilter.isIn(StoredTask.State.FAILED),
                waiting,
                now,
                now,
                waiting,
                now,
                waiting,
                now,
                Sql.literal(Micros.of(SILENCE)));
        Map<String, Figures> figures = new HashMap<>();
        for (Row row : database.run(query).rows()) {
            figures.merge(
                    knownPools.getOrDefault(row.text("task_name"), row.text("pool")), figuresOf(row), Figures::plus);
        }
        return figures;
    }

    private static Figures figuresOf(Row row) {
        Map<StoredTask.State, Long> counts = Stream.of(StoredTask.State.values())
                .collect(Collectors.toMap(
                        state -> state, state -> row.number(state.name().toLowerCase(Locale.ROOT))));
        String lag = row.number("workers") > 0 ? "claimable_lag" : "any_lag";
        return new Figures(counts, row.number("due"), row.has(lag) ? Math.max(row.number(lag), 0) / 1e6 : 0);
    }
}
