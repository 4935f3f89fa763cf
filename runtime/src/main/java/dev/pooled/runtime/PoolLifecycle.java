package dev.pooled.runtime;

import dev.pooled.runtime.pool.PoolRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Drains the pools after the application's own shutdown observers, while its beans and data sources still work. */
@Singleton
public class PoolLifecycle {

    /** An earlier observer that throws keeps {@link #stop} from being called, so there is a second way to it. */
    void start(@Observes @Priority(Integer.MIN_VALUE) StartupEvent event, PoolRegistry pools) {
        pools.stopFirst();
    }

    void stop(@Observes @Priority(Integer.MAX_VALUE) ShutdownEvent event, PoolRegistry pools) {
        pools.stop();
    }
}
