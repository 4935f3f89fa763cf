package dev.pooled.shop.probes;

import dev.pooled.PoolDraining;
import dev.pooled.PoolName;
import dev.pooled.TaskDecorator;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** With {@code shop.hold}, keeps analytics unfinished until SIGTERM, without relying on time. */
@Singleton
class HoldUntilDrain {

    private final CompletableFuture<Boolean> draining = new CompletableFuture<>();
    private final boolean holds;

    HoldUntilDrain(@ConfigProperty(name = "shop.hold", defaultValue = "false") boolean holds) {
        this.holds = holds;
    }

    @jakarta.enterprise.inject.Produces
    @Singleton
    @PoolName("analytics")
    TaskDecorator decorator() {
        return task -> () -> {
            if (holds) {
                draining.join();
            }
            task.run();
        };
    }

    void release(@Observes PoolDraining event) {
        draining.complete(true);
    }
}
