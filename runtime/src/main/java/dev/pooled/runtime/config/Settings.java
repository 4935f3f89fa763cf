package dev.pooled.runtime.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is read at start-up. An interval of zero means never.
 *
 * @param pools ordered by name
 */
public record Settings(
        List<PoolSettings> pools,
        boolean metricsEnabled,
        Duration monitorInterval,
        Duration statusLogInterval,
        Duration reloadInterval,
        @Nullable Path reloadFile) {}
