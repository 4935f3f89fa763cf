package dev.pooled.shop;

import dev.pooled.Pooled;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.enterprise.context.ApplicationScoped;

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
}
