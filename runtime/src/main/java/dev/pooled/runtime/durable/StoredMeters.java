package dev.pooled.runtime.durable;

import dev.pooled.StoredTask;
import dev.pooled.runtime.config.PooledConfig;
import dev.pooled.runtime.invoke.DurableCatalog;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.smallrye.config.SmallRyeConfig;
import jakarta.inject.Singleton;
import java.util.Locale;
import org.eclipse.microprofile.config.ConfigProvider;

/** The gauges of stored tasks. They ask the database when they are read, so all replicas show the same figures. */
@Singleton
public class StoredMeters implements MeterBinder {

    private final DurableCatalog catalog;
    private final DurableTasksBean tasks;

    StoredMeters(DurableCatalog catalog, DurableTasksBean tasks) {
        this.catalog = catalog;
        this.tasks = tasks;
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
            Gauge.builder("pooled.stored", () -> tasks.count(pool, state))
                    .description("The durable tasks in the database, by state")
                    .tags("name", pool, "state", state.name().toLowerCase(Locale.ROOT))
                    .register(registry);
        }
        Gauge.builder("pooled.stored.lag", () -> tasks.lag(pool))
                .description("The seconds for which the oldest due task has waited")
                .tags("name", pool)
                .register(registry);
    }
}
