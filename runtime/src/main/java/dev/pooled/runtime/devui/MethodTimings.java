package dev.pooled.runtime.devui;

import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.pool.Body;
import dev.pooled.runtime.pool.TaskTimer;
import dev.pooled.runtime.pool.Timekeeping;
import jakarta.inject.Singleton;
import java.lang.reflect.Method;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Times each method for the Dev UI, with or without Micrometer. */
@Singleton
public class MethodTimings implements Timekeeping {

    /** One row of the page's table. */
    public record Row(String name, long calls, double meanWaitMillis, double meanRunMillis, double maxRunMillis) {}

    private final Queue<Timing> timings = new ConcurrentLinkedQueue<>();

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
        Timing timing = new Timing(pool, Body.nameOf(method));
        timings.add(timing);
        return timing;
    }

    List<Row> of(String pool) {
        return timings.stream()
                .filter(timing -> timing.pool.equals(pool))
                .map(Timing::row)
                .toList();
    }

    private static final class Timing implements TaskTimer {

        private final String pool;
        private final String name;
        private final LongSummaryStatistics waits = new LongSummaryStatistics();
        private final LongSummaryStatistics runs = new LongSummaryStatistics();

        Timing(String pool, String name) {
            this.pool = pool;
            this.name = name;
        }

        @Override
        public synchronized void record(long waitNanos, long runNanos) {
            waits.accept(waitNanos);
            runs.accept(runNanos);
        }

        synchronized Row row() {
            return new Row(
                    name,
                    runs.getCount(),
                    waits.getAverage() / 1e6,
                    runs.getAverage() / 1e6,
                    Math.max(runs.getMax(), 0) / 1e6);
        }
    }
}
