package dev.pooled.runtime.durable.sql;

import dev.pooled.StoredTask;
import dev.pooled.runtime.report.StoredCounts;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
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

    /** How this build knows a method. */
    public record Known(String pool, String name) {}

    private final Database database;
    private final Dialect dialect;
    private final Map<String, Known> known;

    /** The map has this build's methods by id. */
    public TaskCensus(Database database, Map<String, Known> known) {
        this.database = database;
        this.dialect = database.dialect();
        this.known = known;
    }

    /** By pool, in one query. While no worker runs, no key gets a head, so then the lag is that of any task. */
    public Map<String, StoredCounts> figures() {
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
        Map<String, StoredCounts> figures = new HashMap<>();
        for (Row row : database.run(query).rows()) {
            String id = row.text("task_name");
            Known method = known.getOrDefault(id, new Known(row.text("pool"), id));
            figures.merge(method.pool(), figuresOf(row, method.name()), StoredCounts::plus);
        }
        return figures;
    }

    private static StoredCounts figuresOf(Row row, String name) {
        Map<StoredTask.State, Long> counts = Stream.of(StoredTask.State.values())
                .collect(Collectors.toMap(
                        state -> state, state -> row.number(state.name().toLowerCase(Locale.ROOT))));
        String lag = row.number("workers") > 0 ? "claimable_lag" : "any_lag";
        return new StoredCounts(
                List.of(new StoredCounts.OfMethod(row.text("task_name"), name, counts)),
                row.number("due"),
                row.has(lag) ? Math.max(row.number(lag), 0) / 1e6 : 0);
    }
}
