package dev.pooled.runtime.reload;

import static java.util.Objects.requireNonNull;

import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.config.PoolCatalog;
import dev.pooled.runtime.config.PoolSettings;
import dev.pooled.runtime.config.PooledConfig;
import dev.pooled.runtime.config.PooledConfigBuilder;
import dev.pooled.runtime.pool.ManagedPool;
import dev.pooled.runtime.scheduler.EngineSettings;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.ConfigValidationException;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Makes the pools' limits follow live config sources and the reload file. */
public final class LimitsReloader implements Runnable {

    private static final Logger LOG = Logger.getLogger(LimitsReloader.class);

    private final List<ManagedPool> pools;
    private final PoolCatalog catalog;
    private final LiveSources live;
    private final @Nullable ReloadFile file;
    private final List<String> profiles;
    private final Map<ManagedPool, EngineSettings> configured = new HashMap<>();
    private Set<String> complaints = Set.of();

    public LimitsReloader(
            List<ManagedPool> pools, PoolCatalog catalog, Config config, @Nullable Path file, LongSupplier clock) {
        this.pools = pools;
        this.catalog = catalog;
        this.live = new LiveSources(config, pools, clock);

        // A configuration lists its strongest profile first, and a builder takes it last.
        this.profiles = new ArrayList<>(config.unwrap(SmallRyeConfig.class).getProfiles());
        Collections.reverse(profiles);
        this.file = file == null ? null : new ReloadFile(file, catalog.names(), profiles);
        pools.forEach(pool -> configured.put(pool, pool.settings().engine()));
        // The first reading, without the file, notes the values of start-up.
        read(live.open());
    }

    /**
     * Applies the file before the first task runs.
     *
     * @throws ConfigurationException if it is bad, since the replica would else start without a pause or a limit that it asks for
     */
    public void start() {
        Set<String> warnings = new LinkedHashSet<>();
        reload(warnings).ifPresent(error -> {
            throw new ConfigurationException("quarkus.pooled.reload-file cannot be used. " + error);
        });
        warnOnce(warnings);
    }

    @Override
    public void run() {
        Set<String> warnings = new LinkedHashSet<>();
        reload(warnings).ifPresent(error -> warnings.add("The pools keep their limits. " + error));
        warnOnce(warnings);
    }

    /** Returns why the file or the sources could not be applied, if so. */
    private Optional<String> reload(Set<String> warnings) {
        Optional<String> problem = apply(warnings);
        // While the file cannot be read, any other problem may be that of its earlier content.
        return file == null ? problem : file.error().or(() -> problem);
    }

    private Optional<String> apply(Set<String> warnings) {
        try {
            List<ConfigSource> sources = live.open();
            if (file != null) {
                warnings.addAll(file.refresh());
                sources.add(file.source());
            }
            PooledConfig config = read(sources);
            warnings.addAll(live.problems());
            // All are checked before any is applied.
            Map<ManagedPool, PoolSettings> settings = new LinkedHashMap<>();
            pools.forEach(pool -> settings.put(pool, PoolSettings.of(pool.name(), catalog, config)));
            settings.forEach(this::applyIfChanged);
            return Optional.empty();
        } catch (ConfigValidationException invalid) {
            return Optional.of(IntStream.range(0, invalid.getProblemCount())
                    .mapToObj(index -> Texts.forLog(invalid.getProblem(index).getMessage()))
                    .collect(Collectors.joining(" ")));
        } catch (RuntimeException failure) {
            return Optional.of("The configuration could not be read: " + failure);
        }
    }

    private void warnOnce(Set<String> warnings) {
        warnings.stream().filter(warning -> !complaints.contains(warning)).forEach(LOG::warn);
        complaints = warnings;
    }

    private PooledConfig read(List<ConfigSource> sources) {
        return new PooledConfigBuilder()
                .configBuilder(new SmallRyeConfigBuilder())
                .addDefaultInterceptors()
                .withProfiles(profiles)
                .withSources(sources)
                .withDefaultValues(Keys.declaring(catalog.names()))
                .withMapping(PooledConfig.class)
                .withValidateUnknown(false)
                .build()
                .getConfigMapping(PooledConfig.class);
    }

    /** So that a call of {@code resize}, {@code pause} or {@code resume} stands until the configuration itself changes. */
    private void applyIfChanged(ManagedPool pool, PoolSettings settings) {
        EngineSettings now = settings.engine();
        EngineSettings before = requireNonNull(configured.put(pool, now));
        // A pool is paused before its limits rise, and resumed after they have fallen.
        boolean paused = now.scheduling().paused();
        if (paused && !before.scheduling().paused()) {
            pool.setPaused(true);
        }
        if (!now.scheduling().rates().equals(before.scheduling().rates())) {
            pool.setRates(now.scheduling().rates());
        }
        pool.setSharedInterval(settings.sharedInterval());
        if (!now.limits().equals(before.limits())) {
            pool.resize(now.limits());
        }
        if (!paused && before.scheduling().paused()) {
            pool.setPaused(false);
        }
    }
}
