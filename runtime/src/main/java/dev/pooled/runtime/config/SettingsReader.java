package dev.pooled.runtime.config;

import dev.pooled.PoolLimits;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.eclipse.microprofile.config.Config;

/** Reads and checks all settings at start-up. */
public final class SettingsReader {

    private static final int LARGE_QUEUE = 1_000;
    private static final Duration FIVE_SECONDS = Duration.ofSeconds(5);

    private SettingsReader() {}

    /**
     * Reads the settings of the pools in a catalog.
     *
     * @param hasHandler says whether a pool has a {@link RejectionHandler}
     * @throws ConfigurationException that lists every bad value
     */
    public static Settings read(Config config, PoolCatalog catalog, int processors, Predicate<String> hasHandler) {
        Entries entries = Entries.of(config);
        List<PoolSettings> pools = catalog.names().stream()
                .map(pool -> new PoolReader(entries, catalog, pool, processors).settings())
                .toList();
        for (PoolSettings pool : pools) {
            if (pool.engine().policy() == RejectionPolicy.CUSTOM && !hasHandler.test(pool.name())) {
                entries.reject(PoolKey.REJECTION_POLICY.of(pool.name())
                        + "=custom needs a RejectionHandler bean. Add one with @PoolName(\"" + pool.name()
                        + "\"), or choose another policy.");
            }
        }
        Optional<Path> reloadFile = entries.read("quarkus.pooled.reload-file", Path::of);
        Settings settings = new Settings(
                pools,
                entries.read("quarkus.pooled.metrics-enabled", Values::flag).orElse(true),
                entries.read("quarkus.pooled.monitor-interval", Values::positiveDuration)
                        .orElse(FIVE_SECONDS),
                entries.read("quarkus.pooled.status-log-interval", Values::interval)
                        .orElse(Duration.ZERO),
                entries.read("quarkus.pooled.reload-interval", Values::interval)
                        .orElse(reloadFile.isPresent() ? FIVE_SECONDS : Duration.ZERO),
                reloadFile.orElse(null));
        if (!entries.problems().isEmpty()) {
            throw new ConfigurationException(
                    Entries.listing("The pools' configuration is not valid", entries.problems()));
        }
        return settings;
    }

    /** Settings that are valid, but probably not what was meant. */
    public static List<String> warnings(Config config, PoolCatalog catalog, Settings settings) {
        Set<String> pools = catalog.names();
        Set<String> warnings = new LinkedHashSet<>();
        for (PoolNames.Mention mention : PoolNames.mentionedIn(config)) {
            if (!mention.isOneOf(pools)) {
                warnings.add(mention.key() + " has no effect, because the application was built without a pool \""
                        + mention.pool() + "\". " + PoolNames.remedy(mention.pool(), pools));
            }
        }
        warnings.addAll(catalog.warnings());
        for (PoolSettings pool : settings.pools()) {
            PoolLimits limits = pool.engine().limits();
            if (!pool.engine().threadsFirst()
                    && limits.queueCapacity() > LARGE_QUEUE
                    && limits.maxSize() > limits.coreSize()) {
                warnings.add("Pool " + pool.name() + " grows past " + limits.coreSize() + " threads only once "
                        + limits.queueCapacity() + " tasks are queued. Set " + PoolKey.GROWTH.of(pool.name())
                        + "=threads-first, or lower " + PoolKey.QUEUE_CAPACITY.of(pool.name()) + ".");
            }
        }
        return List.copyOf(warnings);
    }
}
