package dev.pooled.runtime.monitor;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.PoolLimits;
import dev.pooled.runtime.config.Entries;
import dev.pooled.runtime.config.PoolCatalog;
import dev.pooled.runtime.config.PoolReader;
import io.smallrye.config.SmallRyeConfig;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.eclipse.microprofile.config.Config;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Makes the pools' limits follow live config sources and the reload file. */
public final class LimitsReloader implements Runnable {

    private static final Logger LOG = Logger.getLogger(LimitsReloader.class);

    /**
     * A source that cannot reach its server may give up after some retries and answer "not set", as ZooKeeper's does.
     * Only the time that it took tells that from a key that was removed.
     */
    private static final long TRUSTED_ANSWER_NANOS = SECONDS.toNanos(2);

    private final List<WatchedPool> pools;
    private final PoolCatalog catalog;
    private final Config config;
    private final @Nullable ReloadFile file;
    private final int processors;
    private final LongSupplier clock;
    private final Map<String, Optional<String>> startupValues = new HashMap<>();
    private final Map<WatchedPool, PoolLimits> configured = new HashMap<>();
    private Set<String> complaints = Set.of();

    public LimitsReloader(
            List<WatchedPool> pools,
            PoolCatalog catalog,
            Config config,
            @Nullable Path file,
            int processors,
            LongSupplier clock) {
        this.pools = pools;
        this.catalog = catalog;
        this.config = config;
        this.file = file == null
                ? null
                : new ReloadFile(file, config.unwrap(SmallRyeConfig.class).getProfiles(), catalog.names());
        this.processors = processors;
        this.clock = clock;
        pools.forEach(pool -> configured.put(pool, pool.settings().engine().limits()));
        readLimits(new Entries(
                key -> startupValues.computeIfAbsent(key, same -> config.getOptionalValue(key, String.class))));
    }

    @Override
    public void run() {
        Set<String> problems = new LinkedHashSet<>();
        try {
            if (file != null) {
                problems.addAll(file.refresh());
            }
            Entries entries = new Entries(this::lookUp);
            Map<WatchedPool, PoolLimits> limits = readLimits(entries);
            if (entries.problems().isEmpty()) {
                limits.forEach(this::applyIfChanged);
            } else {
                problems.add("The pools keep their limits. " + String.join(" ", entries.problems()));
            }
        } catch (RuntimeException failure) {
            problems.add("The pools keep their limits, because the configuration could not be read: " + failure);
        }
        problems.stream().filter(problem -> !complaints.contains(problem)).forEach(LOG::warn);
        complaints = problems;
    }

    private Map<WatchedPool, PoolLimits> readLimits(Entries entries) {
        Map<WatchedPool, PoolLimits> limits = new LinkedHashMap<>();
        for (WatchedPool pool : pools) {
            limits.put(
                    pool,
                    new PoolReader(entries, catalog, pool.name(), processors)
                            .limits(pool.settings().engine().threadPerTask()));
        }
        return limits;
    }

    private Optional<String> lookUp(String key) {
        return (file == null ? Optional.<String>empty() : file.get(key))
                .or(() -> liveValue(key))
                .or(() -> startupValues.getOrDefault(key, Optional.empty()));
    }

    private Optional<String> liveValue(String key) {
        long start = clock.getAsLong();
        Optional<String> value = config.getOptionalValue(key, String.class);
        if (clock.getAsLong() - start > TRUSTED_ANSWER_NANOS) {
            throw new IllegalStateException("a config source is slow or down");
        }
        return value;
    }

    /** So that a call of {@code resize} stands until the configuration itself changes. */
    private void applyIfChanged(WatchedPool pool, PoolLimits limits) {
        if (!limits.equals(configured.put(pool, limits))) {
            pool.resize(limits);
        }
    }
}
