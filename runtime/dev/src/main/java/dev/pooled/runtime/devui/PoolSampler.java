package dev.pooled.runtime.devui;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.Outcome;
import dev.pooled.StoredTask;
import dev.pooled.runtime.pool.ManagedPool;
import dev.pooled.runtime.pool.PoolRegistry;
import dev.pooled.runtime.report.PoolReport;
import dev.pooled.runtime.scheduler.Snapshot;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.operators.multi.processors.BroadcastProcessor;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads each pool's figures once a second from the start, so that a page which is opened later has the last minutes. */
@Singleton
public class PoolSampler {

    private static final int SAMPLES = 180;

    private final PoolRegistry pools;
    private final BroadcastProcessor<Boolean> rounds = BroadcastProcessor.create();

    @GuardedBy("this")
    private final Map<String, Deque<Map<String, Object>>> history = new LinkedHashMap<>();

    PoolSampler(PoolRegistry pools) {
        this.pools = pools;
    }

    void start(@Observes StartupEvent event) {
        sample();
        pools.threads().repeat("monitor", Duration.ofSeconds(1), this::sample);
    }

    /** The page must then make no more calls, since Quarkus logs an error for each one while the application is down. */
    void stop(@Observes @Priority(Integer.MIN_VALUE) ShutdownEvent event) {
        endRounds();
    }

    /** A start that fails fires no {@code ShutdownEvent}. */
    @PreDestroy
    synchronized void endRounds() {
        rounds.onNext(false);
        rounds.onComplete();
    }

    private void sample() {
        List<Map<String, Object>> round =
                pools.all().stream().map(pool -> read(pools.get(pool.name()))).toList();
        synchronized (this) {
            for (Map<String, Object> sample : round) {
                Deque<Map<String, Object>> samples =
                        history.computeIfAbsent(String.valueOf(sample.get("pool")), any -> new ArrayDeque<>());
                samples.addLast(sample);
                if (samples.size() > SAMPLES) {
                    samples.removeFirst();
                }
            }
            rounds.onNext(true);
        }
    }

    /** The page works rates out from two of these. The stored figures are left out while the database does not answer. */
    private static Map<String, Object> read(ManagedPool pool) {
        Snapshot stats = pool.stats();
        Map<String, Object> sample = new HashMap<>();
        sample.put("pool", pool.name());
        sample.put("time", System.currentTimeMillis());
        sample.put("paused", stats.paused());
        sample.put("maxSize", stats.limits().maxSize());
        sample.put("queueCapacity", stats.limits().queueCapacity());
        sample.put("threads", stats.threads());
        sample.put("active", stats.active());
        sample.put("queued", stats.queued());
        sample.put("retrying", stats.retrying());
        sample.put("submitted", stats.submitted());
        sample.put("completed", stats.completed());
        sample.put("callerRuns", stats.callerRuns());
        sample.put("retries", stats.retries());
        sample.put("waitNanos", stats.waitNanos());
        sample.put("runNanos", stats.runNanos());
        sample.put("outcomes", PoolReport.byName(Outcome.values(), stats::count));
        pool.stored().counts().ifPresent(stored -> {
            sample.put("storedDue", stored.due());
            sample.put("storedFailed", stored.count(StoredTask.State.FAILED));
        });
        return sample;
    }

    /** True now and after each round of samples, and false when the application is stopping. */
    Multi<Boolean> rounds() {
        return Multi.createBy().concatenating().streams(Multi.createFrom().item(true), rounds);
    }

    /** The last sample of each pool. */
    synchronized List<Map<String, Object>> latest() {
        return history.values().stream().map(Deque::getLast).toList();
    }

    /** A pool's samples after a time, oldest first. */
    synchronized List<Map<String, Object>> since(String pool, long time) {
        return history.getOrDefault(pool, new ArrayDeque<>()).stream()
                .filter(sample -> sample.get("time") instanceof Long taken && taken > time)
                .toList();
    }
}
