package dev.pooled.runtime.config;

import dev.pooled.PoolLimits;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.SmallRyeConfig;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Reads the settings at start-up, and checks what the mapping cannot know. */
public final class SettingsReader {

    private static final int LARGE_QUEUE = 1_000;
    private static final Duration FILE_RELOAD_INTERVAL = Duration.ofSeconds(5);

    private SettingsReader() {}

    /**
     * Reads the settings of the pools in a catalog.
     *
     * @param hasHandler says whether a pool has a {@link RejectionHandler}
     * @throws ConfigurationException if a handler that the build found is not active
     */
    public static Settings read(SmallRyeConfig config, PoolCatalog catalog, Predicate<String> hasHandler) {
        PooledConfig mapped = config.getConfigMapping(PooledConfig.class);
        List<PoolSettings> pools = catalog.names().stream()
                .map(pool -> PoolSettings.of(pool, catalog, mapped))
                .toList();
        List<String> problems = pools.stream()
                .filter(pool -> pool.engine().policy() == RejectionPolicy.CUSTOM && !hasHandler.test(pool.name()))
                .map(pool -> KeyRules.lacksHandler(pool.name()))
                .toList();
        if (!problems.isEmpty()) {
            throw new ConfigurationException(Listing.of("The pools' configuration is not valid", problems));
        }
        return new Settings(
                pools,
                mapped.metricsEnabled(),
                mapped.monitorInterval(),
                mapped.statusLogInterval(),
                mapped.reloadInterval().orElse(mapped.reloadFile().isPresent() ? FILE_RELOAD_INTERVAL : Duration.ZERO),
                mapped.reloadFile().orElse(null));
    }

    /** Settings that are valid, but probably not what was meant. */
    public static List<String> warnings(SmallRyeConfig config, PoolCatalog catalog, Settings settings) {
        Set<String> pools = catalog.names();
        Set<String> warnings = new LinkedHashSet<>();
        for (PoolNames.Mention mention : PoolNames.mentionedIn(config)) {
            if (!mention.isOneOf(pools)) {
                warnings.add(mention.key() + " has no effect, because the application was built without a pool \""
                        + mention.pool() + "\". " + PoolNames.remedy(mention.pool(), pools));
            }
        }
        for (String key : config.getConfigMapping(PooledConfig.class)
                .durable()
                .otherKeys()
                .keySet()) {
            if (!key.equals("datasource")
                    && !Keys.isGlobal(Keys.of("durable", key))
                    && Keys.settings().noneMatch(key::equals)) {
                warnings.add(Keys.of("durable", key)
                        + " has no effect, because there is no such key. Correct or remove it.");
            }
        }
        warnings.addAll(catalog.warnings());
        warnings.addAll(SpringKeys.warnings(config, catalog.defaultPool()));
        for (PoolSettings pool : settings.pools()) {
            PoolLimits limits = pool.engine().limits();
            if (limits.queueCapacity() == 0 && catalog.keyed().contains(pool.name())) {
                warnings.add("Pool " + pool.name()
                        + " has methods with a @PoolKey but no queue, so a call whose key is busy meets the rejection policy at once. Raise "
                        + Keys.of(pool.name(), "queue-capacity") + ", or choose another pool.");
            }
            if (!pool.engine().threadsFirst()
                    && limits.queueCapacity() > LARGE_QUEUE
                    && limits.maxSize() > limits.coreSize()) {
                warnings.add("Pool " + pool.name() + " grows past " + limits.coreSize() + " threads only once "
                        + limits.queueCapacity() + " tasks are queued. Set " + Keys.of(pool.name(), "growth")
                        + "=threads-first, or lower " + Keys.of(pool.name(), "queue-capacity") + ".");
            }
        }
        return List.copyOf(warnings);
    }
}
