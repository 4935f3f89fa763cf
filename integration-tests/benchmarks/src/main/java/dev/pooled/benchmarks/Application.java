package dev.pooled.benchmarks;

import dev.pooled.Pool;
import dev.pooled.Pools;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.Quarkus;

/** The Quarkus application around the benchmarks. */
final class Application {

    private static boolean started;

    private Application() {}

    static synchronized <T> T bean(Class<T> type) {
        if (!started) {
            started = true;
            Quarkus.manualInitialize();
            Quarkus.manualStart();
        }
        return Arc.container().select(type).get();
    }

    static Pool pool(String name) {
        return bean(Pools.class).get(name);
    }
}
