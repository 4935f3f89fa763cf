package dev.pooled.runtime.config;

import dev.pooled.runtime.engine.EngineSettings;
import java.time.Duration;

/** All that is known about one pool at start-up. */
public record PoolSettings(
        EngineSettings engine, boolean prestart, String threadNamePrefix, Duration drainTimeout, Thresholds alerts) {

    /** When a pool raises alerts. */
    public record Thresholds(double utilization, double queueUsage, Duration hungAfter) {}

    public String name() {
        return engine.pool();
    }
}
