package dev.pooled.runtime.report;

import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.PoolLimits;
import dev.pooled.PoolStats;
import dev.pooled.RecentFailure;
import dev.pooled.UnfinishedTask;
import dev.pooled.UnfinishedTasks;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** A pool's state as maps, lists, strings and numbers, which any JSON writer takes with no reflection. */
public final class PoolReport {

    private PoolReport() {}

    /** Lists up to this many unfinished tasks in each state. */
    public static Map<String, Object> of(Pool pool, int limit) {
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
                "failures", pool.recentFailures().stream().map(PoolReport::of).toList());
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

    private static Map<String, Object> of(RecentFailure failure) {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("method", failure.method());
        report.put("outcome", failure.outcome().name());
        report.put("cause", failure.cause());
        report.put("retried", failure.retried());
        report.put("count", failure.count());
        report.put("first", failure.first().toString());
        report.put("last", failure.last().toString());
        report.put("lastMessage", failure.lastMessage());
        return report;
    }
}
