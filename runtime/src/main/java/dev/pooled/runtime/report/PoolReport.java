package dev.pooled.runtime.report;

import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.PoolLimits;
import dev.pooled.PoolStats;
import dev.pooled.RecentFailure;
import dev.pooled.StoredTask;
import dev.pooled.UnfinishedTask;
import dev.pooled.UnfinishedTasks;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** A pool's state as maps, lists, strings and numbers, which any JSON writer takes with no reflection. */
public final class PoolReport {

    public static final Map<String, Object> UNKNOWN = Map.of("error", "The database does not answer.");

    private PoolReport() {}

    /** Lists up to this many unfinished tasks in each state. */
    public static Map<String, Object> of(Pool pool, int limit, RecentFailures failures) {
        PoolLimits limits = pool.limits();
        PoolStats stats = pool.stats();
        UnfinishedTasks unfinished = pool.unfinishedTasks(limit);
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("name", pool.name());
        report.put("paused", pool.isPaused());
        report.put("coreSize", limits.coreSize());
        report.put("maxSize", limits.maxSize());
        report.put("queueCapacity", limits.queueCapacity());
        report.put("threads", stats.threads());
        report.put("submitted", stats.submitted());
        report.put("retries", stats.retries());
        report.put("outcomes", byName(Outcome.values(), stats::count));
        report.put("unfinished", byName(UnfinishedTask.State.values(), unfinished.counts()::get));
        report.put("tasks", unfinished.oldest().stream().map(PoolReport::of).toList());
        report.put(
                "failures",
                failures.listWithDetails().stream().map(PoolReport::of).toList());
        return report;
    }

    public static Map<String, Object> of(StoredCounts stored) {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("due", stored.due());
        report.put("lagMillis", Math.round(stored.lagSeconds() * 1_000));
        report.put("states", byName(StoredTask.State.values(), stored::count));
        report.put(
                "methods",
                stored.methods().stream()
                        .sorted(Comparator.comparing(StoredCounts.OfMethod::name))
                        .map(PoolReport::of)
                        .toList());
        return report;
    }

    private static Map<String, Object> of(StoredCounts.OfMethod method) {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("method", method.name());
        report.put("id", method.id());
        report.put(
                "states",
                byName(StoredTask.State.values(), state -> method.counts().getOrDefault(state, 0L)));
        return report;
    }

    public static <E extends Enum<E>> Map<String, Object> byName(E[] constants, Function<E, Object> figure) {
        Map<String, Object> figures = new LinkedHashMap<>();
        Stream.of(constants).forEach(constant -> figures.put(constant.name(), figure.apply(constant)));
        return figures;
    }

    private static Map<String, Object> of(UnfinishedTask task) {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("method", task.method());
        report.put("state", task.state().name());
        report.put("ageMillis", task.age().toMillis());
        report.put("attempt", task.attempt());
        report.put("mdc", task.mdc());
        if (task.thread() != null) {
            report.put("thread", task.thread());
            report.put(
                    "stack",
                    task.stack().stream().map(StackTraceElement::toString).toList());
        }
        return report;
    }

    private static Map<String, Object> of(RecentFailures.Detailed detailed) {
        RecentFailure failure = detailed.failure();
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("method", failure.method());
        report.put("outcome", failure.outcome().name());
        report.put("cause", failure.cause());
        report.put("retried", failure.retried());
        report.put("count", failure.count());
        report.put("first", failure.first().toString());
        report.put("last", failure.last().toString());
        report.put("lastMessage", failure.lastMessage());
        report.put("details", detailed.details());
        return report;
    }
}
