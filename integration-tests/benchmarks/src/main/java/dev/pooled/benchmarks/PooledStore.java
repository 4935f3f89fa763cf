package dev.pooled.benchmarks;

import dev.pooled.Pooled;
import io.quarkus.arc.Unremovable;
import io.quarkus.arc.properties.IfBuildProperty;
import jakarta.enterprise.context.ApplicationScoped;

/** The extension's durable tasks. */
@ApplicationScoped
@Unremovable
@IfBuildProperty(name = "quarkus.datasource.db-kind", stringValue = "postgresql")
class PooledStore implements JobStore {

    @Override
    @Pooled(value = "stored", durable = true)
    public void add() {
        DurableWork.run();
    }
}
