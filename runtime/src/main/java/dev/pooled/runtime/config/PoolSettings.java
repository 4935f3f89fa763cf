package dev.pooled.runtime.config;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.PoolLimits;
import dev.pooled.runtime.scheduler.EngineSettings;
import dev.pooled.runtime.scheduler.Scheduling;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * All that is known about one pool at start-up.
 *
 * @param sharedInterval the nanoseconds between two starts of its durable tasks on all replicas, or 0 for no limit
 */
public record PoolSettings(
        EngineSettings engine,
        boolean prestart,
        String threadNamePrefix,
        Duration drainTimeout,
        Thresholds alerts,
        long sharedInterval) {

    private static final Duration MAX_RETRY_DELAY = Duration.ofHours(1);

    /** When a pool raises alerts. */
    public record Thresholds(double utilization, double queueUsage, Duration hungAfter) {}

    public static PoolSettings of(String name, PoolCatalog catalog, PooledConfig all) {
        PooledConfig.PoolConfig config = requireNonNull(all.pools().get(name));
        if (catalog.durablyKeyed().contains(name) && config.perKey().rateLimit().intervalNanos() > 0) {
            throw new ConfigurationException(Keys.of(name, "per-key.rate-limit")
                    + " cannot apply to the pool's durable methods, whose keys span all replicas. Remove it, or use "
                    + Keys.of(name, "shared-rate-limit") + ".");
        }
        EngineSettings engine = new EngineSettings(
                name,
                limits(config, requireNonNull(catalog.profiles().get(name))),
                config.rejectionPolicy(),
                config.growth() == PooledConfig.Growth.THREADS_FIRST,
                config.threads() == PooledConfig.Threads.VIRTUAL,
                NANOSECONDS.convert(config.keepAlive()),
                config.allowCoreTimeout(),
                NANOSECONDS.convert(config.queueTimeout()),
                NANOSECONDS.convert(config.runTimeout()),
                config.maxPendingStages(),
                new Scheduling(
                        config.perKey().maxRunning(),
                        config.perKey().queueCapacity().orElse(null),
                        new Scheduling.Rates(
                                config.rateLimit().intervalNanos(),
                                config.perKey().rateLimit().intervalNanos()),
                        config.paused(),
                        NANOSECONDS.convert(config.retry().delay()),
                        NANOSECONDS.convert(config.retry()
                                .maxDelay()
                                .orElse(Collections.max(
                                        List.of(MAX_RETRY_DELAY, config.retry().delay()))))));
        return new PoolSettings(
                engine,
                config.prestart(),
                config.threadNamePrefix().orElse(name + "-task-worker-"),
                config.shutdown().waitForTasks() ? config.shutdown().timeout() : Duration.ZERO,
                new Thresholds(
                        config.alert().utilization(),
                        config.alert().queueUsage(),
                        config.alert().hungAfter()),
                config.sharedRateLimit().intervalNanos());
    }

    /** If only one of the core and maximum sizes is set, the profile's other one is adjusted to fit it. */
    private static PoolLimits limits(PooledConfig.PoolConfig config, PoolProfile profile) {
        PoolLimits inherited = profile.limits(Runtime.getRuntime().availableProcessors());
        int max = config.maxSize()
                .orElse(Math.max(inherited.maxSize(), config.coreSize().orElse(0)));
        return new PoolLimits(
                Math.min(config.coreSize().orElse(inherited.coreSize()), max),
                max,
                config.queueCapacity().orElse(inherited.queueCapacity()));
    }

    public String name() {
        return engine.pool();
    }
}
