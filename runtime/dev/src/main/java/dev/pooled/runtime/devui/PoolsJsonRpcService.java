package dev.pooled.runtime.devui;

import dev.pooled.DurableTasks;
import dev.pooled.PoolLimits;
import dev.pooled.SizingAdvice;
import dev.pooled.StoredTask;
import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.config.Converters;
import dev.pooled.runtime.invoke.DurableCatalog;
import dev.pooled.runtime.pool.ManagedPool;
import dev.pooled.runtime.pool.PoolRegistry;
import dev.pooled.runtime.report.PoolReport;
import dev.pooled.runtime.scheduler.EngineSettings;
import dev.pooled.runtime.scheduler.KeyBacklog;
import io.smallrye.mutiny.Multi;
import jakarta.enterprise.inject.Instance;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/** What the Dev UI page asks for. Each answer is the first piece of its JSON, as {@link Replies} cuts that up. */
public class PoolsJsonRpcService {

    private static final int ROWS = 20;
    private static final int MAX_KEY_CHARS = 200;

    private final PoolRegistry pools;
    private final PoolSampler sampler;
    private final MethodTimings timings;
    private final DurableTasks stored;
    private final Map<String, DurableCatalog.Entry> durableMethods;
    private final Replies replies = new Replies();

    /** Tells the page that there has been a reload. */
    private final String start = UUID.randomUUID().toString();

    PoolsJsonRpcService(
            PoolRegistry pools,
            PoolSampler sampler,
            MethodTimings timings,
            DurableTasks stored,
            Instance<DurableCatalog> catalog) {
        this.pools = pools;
        this.sampler = sampler;
        this.timings = timings;
        this.stored = stored;
        this.durableMethods = catalog.stream()
                .flatMap(found -> found.methods().stream())
                .collect(Collectors.toMap(DurableCatalog.Entry::id, method -> method));
    }

    public Multi<Boolean> rounds() {
        return sampler.rounds();
    }

    public Map<String, String> more(String token) {
        return replies.next(token);
    }

    public Map<String, String> overview() {
        return replies.begin(Map.of("start", start, "samples", sampler.latest()));
    }

    /** The page has the samples up to a time already. */
    public Map<String, String> details(String pool, long since) {
        ManagedPool chosen = pools.get(pool);
        EngineSettings settings = chosen.settings().engine();
        SizingAdvice advice = chosen.advice();
        return replies.begin(Map.of(
                "report", chosen.report(ROWS),
                "policy", Converters.spelling(settings.policy()),
                "virtual", settings.threadPerTask(),
                "samples", sampler.since(pool, since),
                "methods", timings.of(pool),
                "keys", busiest(chosen.engine().keyBacklogs()),
                "advice", advice.explanation(),
                "advised",
                        advice.limits()
                                .<Object>map(
                                        limits -> Map.of("coreSize", limits.coreSize(), "maxSize", limits.maxSize()))
                                .orElse(false)));
    }

    private static Map<String, Object> busiest(List<KeyBacklog> keys) {
        return Map.of(
                "total",
                keys.size(),
                "first",
                keys.stream()
                        .sorted(Comparator.comparingInt(KeyBacklog::waiting).reversed())
                        .limit(ROWS)
                        .map(backlog -> Map.of(
                                "key",
                                Texts.truncate(Texts.of(backlog.key()), MAX_KEY_CHARS),
                                "waiting",
                                backlog.waiting()))
                        .toList());
    }

    /** Takes the sizes as they would be written in {@code application.properties}, and answers with what is wrong. */
    public Map<String, String> resize(String pool, String coreSize, String maxSize, String queueCapacity) {
        ManagedPool chosen = pools.get(pool);
        try {
            int max = sizeOf("Max", maxSize, 1, chosen.threadCeiling());
            chosen.resize(new PoolLimits(
                    sizeOf("Core", coreSize, 0, max),
                    max,
                    sizeOf("Queue", queueCapacity, 0, PoolLimits.MAX_QUEUE_CAPACITY)));
            return replies.begin("");
        } catch (IllegalArgumentException e) {
            return replies.begin(String.valueOf(e.getMessage()));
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

    public Map<String, String> setPaused(String pool, boolean paused) {
        pools.get(pool).setPaused(paused);
        return replies.begin(paused);
    }

    public Map<String, String> storedTasks(String pool, String filter, int rows) {
        return replies.begin(PoolReport.byName(
                StoredTask.State.values(),
                state -> new StoredTaskList(stored, durableMethods, pool, state, filter).first(rows)));
    }

    /** Answers with whether the task was there, and not running. */
    public Map<String, String> changeStored(String pool, String id, boolean delete) {
        return replies.begin(delete ? stored.delete(pool, id) : stored.retry(pool, id));
    }

    /** Answers with the number of tasks that it has changed. */
    public Map<String, String> changeAllStored(String pool, String state, String filter, boolean delete) {
        StoredTaskList tasks =
                new StoredTaskList(stored, durableMethods, pool, StoredTask.State.valueOf(state), filter);
        return replies.begin(delete ? tasks.deleteAll() : tasks.retryAll());
    }
}
