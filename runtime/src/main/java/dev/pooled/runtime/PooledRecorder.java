package dev.pooled.runtime;

import static java.util.Objects.requireNonNull;

import dev.pooled.Pool;
import dev.pooled.runtime.config.PoolCatalog;
import dev.pooled.runtime.invoke.DurableCatalog;
import dev.pooled.runtime.invoke.MethodCatalog;
import dev.pooled.runtime.messaging.Channels;
import dev.pooled.runtime.pool.PoolRegistry;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.ShutdownContext;
import io.quarkus.runtime.annotations.Recorder;
import java.util.Map;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/** The build's way into the runtime. */
@Recorder
public class PooledRecorder {

    /** The pools are made at first need, which may come before {@link #start}, and never a second time. */
    public Supplier<PoolRegistry> registry(PoolCatalog catalog, ShutdownContext shutdown) {
        return new Supplier<>() {
            private @Nullable PoolRegistry registry;

            @Override
            public synchronized PoolRegistry get() {
                if (registry == null) {
                    registry =
                            new PoolAssembly(Arc.container(), ConfigProvider.getConfig(), catalog).assemble(shutdown);
                }
                return registry;
            }
        };
    }

    public Supplier<Pool> pool(Supplier<PoolRegistry> registry, String name) {
        return () -> registry.get().get(name);
    }

    public Supplier<MethodCatalog> methods(Map<String, String> inheritedPools, Map<String, Integer> keyPositions) {
        return () -> new MethodCatalog(inheritedPools, keyPositions);
    }

    public Supplier<DurableCatalog> durableMethods(DurableCatalog catalog) {
        return () -> catalog;
    }

    public Supplier<Channels> channels(Channels channels) {
        return () -> channels;
    }

    public void start(Supplier<PoolRegistry> registry) {
        requireNonNull(registry.get());
    }
}
