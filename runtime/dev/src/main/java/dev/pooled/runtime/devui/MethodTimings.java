package dev.pooled.runtime.devui;

import dev.pooled.Outcome;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.invoke.MethodCatalog;
import dev.pooled.runtime.pool.TaskTimer;
import dev.pooled.runtime.pool.Timekeeping;
import dev.pooled.runtime.report.PoolReport;
import jakarta.inject.Singleton;
import java.lang.reflect.Method;
import java.util.EnumMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Times each method and counts its outcomes for the Dev UI, with or without Micrometer. */
@Singleton
public class MethodTimings implements Timekeeping {

    private record Key(String pool, String id) {}

    private final Map<Key, Timing> timings = new ConcurrentHashMap<>();

    @Override
    public boolean publishesMetrics() {
        return false;
    }

    @Override
    public TaskTimer watch(Engine engine) {
        return TaskTimer.NONE;
    }

    @Override
    public TaskTimer timerFor(String pool, Method method) {
        return timings.computeIfAbsent(
                new Key(pool, MethodCatalog.idOf(method.getDeclaringClass(), method)), key -> new Timing());
    }

    /** The figures of each method, which goes by {@link MethodCatalog#idOf}. */
    List<Map<String, Object>> of(String pool) {
        return timings.entrySet().stream()
                .filter(entry -> entry.getKey().pool().equals(pool))
                .map(entry -> entry.getValue().row(entry.getKey().id()))
                .toList();
    }

    private static final class Timing implements TaskTimer {

        private final LongSummaryStatistics waits = new LongSummaryStatistics();
        private final LongSummaryStatistics runs = new LongSummaryStatistics();
        private final Map<Outcome, Long> unsuccessful = new EnumMap<>(Outcome.class);

        @Override
        public synchronized void record(long waitNanos, long runNanos) {
            waits.accept(waitNanos);
            runs.accept(runNanos);
        }

        @Override
        public synchronized void ended(Outcome outcome) {
            unsuccessful.merge(outcome, 1L, Long::sum);
        }

        synchronized Map<String, Object> row(String id) {
            return Map.of(
                    "id",
                    id,
                    "runs",
                    runs.getCount(),
                    "meanWaitMillis",
                    waits.getAverage() / 1e6,
                    "meanRunMillis",
                    runs.getAverage() / 1e6,
                    "maxRunMillis",
                    Math.max(runs.getMax(), 0) / 1e6,
                    "unsuccessful",
                    PoolReport.byName(Outcome.values(), outcome -> unsuccessful.getOrDefault(outcome, 0L)));
        }
    }
}
