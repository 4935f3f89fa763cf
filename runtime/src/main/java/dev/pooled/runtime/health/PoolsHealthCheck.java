package dev.pooled.runtime.health;

import dev.pooled.Pools;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/** Gives each pool's figures. A busy pool is up, because taking this replica out would overload the others. */
@Readiness
@Singleton
public class PoolsHealthCheck implements HealthCheck {

    private final Pools pools;

    PoolsHealthCheck(Pools pools) {
        this.pools = pools;
    }

    @Override
    public HealthCheckResponse call() {
        HealthCheckResponseBuilder response = HealthCheckResponse.named("Pools");
        pools.all().forEach(pool -> response.withData(pool.name(), pool.stats().toString()));
        return response.up().build();
    }
}
