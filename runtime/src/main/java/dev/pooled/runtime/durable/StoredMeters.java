package dev.pooled.runtime.durable;

import dev.pooled.StoredTask;
import dev.pooled.runtime.config.PooledConfig;
import dev.pooled.runtime.invoke.DurableCatalog;
import dev.pooled.runtime.report.StoredCounts;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.smallrye.config.SmallRyeConfig;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.eclipse.microprofile.config.ConfigProvider;

/** The gauges of stored tasks. They ask the database when they are read, so all replicas show the same figures. */
@Singleton
public class StoredMeters implements MeterBinder {

    private final DurableCatalog catalog;
    private final Instance<DurableRuntime> runtime;

    StoredMeters(DurableCatalog catalog, Instance<DurableRuntime> runtime) {
        this.catalog = catalog;
        this.runtime = runtime;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        if (ConfigProvider.getConfig()
                .unwrap(SmallRyeConfig.class)
                .getConfigMapping(PooledConfig.class)
                .metricsEnabled()) {
            catalog.methods().stream()
                    .map(DurableCatalog.Entry::pool)
                    .distinct()
                    .forEach(pool -> register(registry, pool));
        }
    }

    private void register(MeterRegistry registry, String pool) {
        for (StoredTask.State state : StoredTask.State.values()) {
            Gauge.builder("pooled.stored", () -> read(pool, figures -> figures.count(state)))
                    .description("The durable tasks in the database, by state")
                    .tags("name", pool, "state", state.name().toLowerCase(Locale.ROOT))
                    .register(registry);
        }
        Gauge.builder("pooled.stored.due", () -> read(pool, StoredCounts::due))
                .description("The durable tasks that are due and not running, also those that wait for their key")
                .tags("name", pool)
                .register(registry);
        Gauge.builder("pooled.stored.lag", () -> read(pool, StoredCounts::lagSeconds))
                .description("The seconds for which the oldest due task has waited for a replica")
                .tags("name", pool)
                .register(registry);
    }

    private double read(String pool, ToDoubleFunction<StoredCounts> figure) {
        return runtime.get().figures().read(pool).map(figure::applyAsDouble).orElse(Double.NaN);
    }
}
