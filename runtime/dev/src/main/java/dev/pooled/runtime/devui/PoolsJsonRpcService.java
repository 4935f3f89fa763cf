package dev.pooled.runtime.devui;

import dev.pooled.DurableTasks;
import dev.pooled.PoolLimits;
import dev.pooled.SizingAdvice;
import dev.pooled.StoredTask;
import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.config.Converters;
import dev.pooled.runtime.pool.ManagedPool;
import dev.pooled.runtime.pool.PoolRegistry;
import dev.pooled.runtime.report.PoolReport;
import dev.pooled.runtime.scheduler.EngineSettings;
import dev.pooled.runtime.scheduler.KeyBacklog;
import io.smallrye.mutiny.Multi;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the Dev UI page asks for. Each action answers with what went wrong, or with an empty string. */
public class PoolsJsonRpcService {

    private static final int ROWS = 20;
    private static final int MAX_KEY_CHARS = 200;

    /** The first rows of a list. */
    public record Rows<T>(long total, List<T> first) {}

    /** A key and the number of its tasks that are waiting. */
    public record Key(String key, int waiting) {}

    /** A durable task. */
    public record Stored(
            String id,
            String method,
            int attempts,
            long due,
            @Nullable String lastError) {}

    /** What is shown for the selected pool alone. */
    public record Details(
            Map<String, Object> report,
            String policy,
            boolean virtual,
            List<PoolSampler.Sample> history,
            List<MethodTimings.Row> methods,
            Rows<Key> keys,
            String advice,
            @Nullable PoolLimits advised) {}

    private final PoolRegistry pools;
    private final PoolSampler sampler;
    private final MethodTimings timings;
    private final DurableTasks stored;

    PoolsJsonRpcService(PoolRegistry pools, PoolSampler sampler, MethodTimings timings, DurableTasks stored) {
        this.pools = pools;
        this.sampler = sampler;
        this.timings = timings;
        this.stored = stored;
    }

    public Multi<List<PoolSampler.Sample>> rounds() {
        return sampler.rounds();
    }

    public Details details(String pool) {
        ManagedPool chosen = pools.get(pool);
        EngineSettings settings = chosen.settings().engine();
        SizingAdvice advice = chosen.advice();
        return new Details(
                PoolReport.of(chosen, ROWS),
                Converters.spelling(settings.policy()),
                settings.threadPerTask(),
                sampler.historyOf(pool),
                timings.of(pool),
                busiest(chosen.engine().keyBacklogs()),
                advice.explanation(),
                advice.limits().orElse(null));
    }

    private static Rows<Key> busiest(List<KeyBacklog> keys) {
        return new Rows<>(
                keys.size(),
                keys.stream()
                        .sorted(Comparator.comparingInt(KeyBacklog::waiting).reversed())
                        .limit(ROWS)
                        .map(backlog ->
                                new Key(Texts.truncate(Texts.of(backlog.key()), MAX_KEY_CHARS), backlog.waiting()))
                        .toList());
    }

    /** Takes the sizes as they would be written in {@code application.properties}. */
    public String resize(String pool, String coreSize, String maxSize, String queueCapacity) {
        ManagedPool chosen = pools.get(pool);
        try {
            int max = sizeOf("Max", maxSize, 1, chosen.threadCeiling());
            chosen.resize(new PoolLimits(
                    sizeOf("Core", coreSize, 0, max),
                    max,
                    sizeOf("Queue", queueCapacity, 0, PoolLimits.MAX_QUEUE_CAPACITY)));
            return "";
        } catch (IllegalArgumentException e) {
            return String.valueOf(e.getMessage());
        }
    }

    private static int sizeOf(String field, String text, int min, int max) {
        double size = Converters.sizeOf(text.strip());
        if (size >= min && size <= max) {
            return (int) size;
        }
        throw new IllegalArgumentException(field + " must be a whole number from " + min + " to " + max
                + ", or a multiple of the processors such as 4C.");
    }

    public String setPaused(String pool, boolean paused) {
        pools.get(pool).setPaused(paused);
        return "";
    }

    public Map<String, Object> storedTasks(String pool) {
        return PoolReport.byName(
                StoredTask.State.values(),
                state -> new Rows<>(
                        stored.count(pool, state),
                        stored.list(pool, state, ROWS).stream()
                                .map(task -> new Stored(
                                        task.id(),
                                        task.method(),
                                        task.attempts(),
                                        task.due().toEpochMilli(),
                                        task.lastError()))
                                .toList()));
    }

    public String retryStored(String pool, String id) {
        return stored.retry(pool, id) ? "" : "The task is running or gone.";
    }

    public String deleteStored(String pool, String id) {
        return stored.delete(pool, id) ? "" : "The task is running or gone.";
    }
}
