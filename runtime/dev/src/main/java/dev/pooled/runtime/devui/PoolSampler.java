package dev.pooled.runtime.devui;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.Outcome;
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
import java.util.List;
import java.util.Map;

/** Reads each pool's figures once a second from the start, so that a page which is opened later has the last minutes. */
@Singleton
public class PoolSampler {

    private static final int SAMPLES = 180;

    /** A pool's figures. The page works rates out from two of these. */
    public record Sample(String pool, long time, Snapshot stats, Map<String, Object> outcomes) {}

    private final PoolRegistry pools;
    private final BroadcastProcessor<List<Sample>> rounds = BroadcastProcessor.create();

    @GuardedBy("this")
    private final Map<String, Deque<Sample>> history = new HashMap<>();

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
        rounds.onNext(List.of());
        rounds.onComplete();
    }

    private synchronized void sample() {
        List<Sample> round = read();
        for (Sample sample : round) {
            Deque<Sample> samples = history.computeIfAbsent(sample.pool(), any -> new ArrayDeque<>());
            samples.addLast(sample);
            if (samples.size() > SAMPLES) {
                samples.removeFirst();
            }
        }
        rounds.onNext(round);
    }

    private List<Sample> read() {
        return pools.all().stream()
                .map(pool -> {
                    Snapshot stats = pools.get(pool.name()).stats();
                    return new Sample(
                            pool.name(),
                            System.currentTimeMillis(),
                            stats,
                            PoolReport.byName(Outcome.values(), stats::count));
                })
                .toList();
    }

    /** One sample of each pool, now and then each second. An empty list says that the application is stopping. */
    Multi<List<Sample>> rounds() {
        return Multi.createBy().concatenating().streams(Multi.createFrom().item(this::read), rounds);
    }

    synchronized List<Sample> historyOf(String pool) {
        return List.copyOf(history.getOrDefault(pool, new ArrayDeque<>()));
    }
}
