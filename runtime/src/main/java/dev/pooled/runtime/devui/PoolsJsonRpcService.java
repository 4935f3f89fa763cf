package dev.pooled.runtime.devui;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.SizingAdvice;
import dev.pooled.runtime.PoolRegistry;
import dev.pooled.runtime.engine.Activity;
import dev.pooled.runtime.engine.Snapshot;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the Dev UI page asks for. */
public class PoolsJsonRpcService {

    private static final int MAX_RUNNING_TASKS = 20;

    /** A pool's figures. The page works rates out from two of these. */
    public record Figures(String name, Snapshot stats, Map<Outcome, Long> outcomes) {}

    /** A task that is running. */
    public record Running(String name, String thread, long ageMillis, String stack) {}

    /** What is shown for the selected pool alone. */
    public record Details(
            List<MethodTimings.Row> methods,
            List<Running> running,
            String advice,
            @Nullable PoolLimits advised) {}

    private final PoolRegistry pools;
    private final MethodTimings timings;

    PoolsJsonRpcService(PoolRegistry pools, MethodTimings timings) {
        this.pools = pools;
        this.timings = timings;
    }

    public List<Figures> figures() {
        return pools.all().stream().map(pool -> figuresOf(pool.name())).toList();
    }

    private Figures figuresOf(String pool) {
        Snapshot stats = pools.get(pool).stats();
        Map<Outcome, Long> outcomes = new EnumMap<>(Outcome.class);
        Arrays.stream(Outcome.values()).forEach(outcome -> outcomes.put(outcome, stats.count(outcome)));
        return new Figures(pool, stats, outcomes);
    }

    public Details details(String pool) {
        List<Running> running = pools.dispatcherOf(pool).engine().activities().stream()
                .filter(task -> task.kind() == Activity.Kind.BODY)
                .limit(MAX_RUNNING_TASKS)
                .map(task -> new Running(
                        task.name(), task.threadName(), NANOSECONDS.toMillis(task.ageNanos()), task.stack()))
                .toList();
        SizingAdvice advice = pools.get(pool).advice();
        return new Details(
                timings.of(pool), running, advice.explanation(), advice.limits().orElse(null));
    }

    /** Returns what is wrong with the limits, or nothing. */
    public String resize(String pool, int coreSize, int maxSize, int queueCapacity) {
        try {
            pools.get(pool).resize(new PoolLimits(coreSize, maxSize, queueCapacity));
            return "";
        } catch (IllegalArgumentException e) {
            return String.valueOf(e.getMessage());
        }
    }
}
