package dev.pooled.shop.probes;

import dev.pooled.PoolDraining;
import dev.pooled.TaskDecorator;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Keeps the tasks of the pool {@code shop.hold} unfinished until SIGTERM, without relying on time. */
@Singleton
class HoldUntilDrain {

    private final CompletableFuture<Boolean> draining = new CompletableFuture<>();
    private final String held;

    HoldUntilDrain(@ConfigProperty(name = "shop.hold", defaultValue = "none") String held) {
        this.held = held;
    }

    @jakarta.enterprise.inject.Produces
    @Singleton
    TaskDecorator decorator() {
        return task -> () -> {
            if (Thread.currentThread().getName().startsWith(held)) {
                draining.join();
            }
            task.run();
        };
    }

    void release(@Observes PoolDraining event) {
        draining.complete(true);
    }
}
