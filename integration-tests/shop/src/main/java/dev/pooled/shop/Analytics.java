package dev.pooled.shop;

import dev.pooled.PoolStopped;
import dev.pooled.Pooled;
import dev.pooled.TaskInfo;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.util.UUID;

@ApplicationScoped
public class Analytics {

    private final Counter checkouts;

    Analytics(MeterRegistry registry) {
        this.checkouts = registry.counter("shop.checkouts");
    }

    /** Stands for the call to an analytics service. */
    @Pooled("analytics")
    public void recordCheckout() {
        checkouts.increment();
    }

    @Pooled(value = "analytics", afterCommit = true)
    public void recordSale(UUID order) {
        Log.infof("Recorded the sale of order %s", order);
    }

    void logLostSales(@Observes PoolStopped stopped) {
        for (TaskInfo task : stopped.abandoned()) {
            if (task.name().equals("Analytics#recordSale")) {
                Log.warnf(
                        "The sale of order %s was not recorded",
                        task.arguments().get(0));
            }
        }
    }
}
