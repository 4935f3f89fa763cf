package dev.pooled.services;

import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.PoolDraining;
import dev.pooled.PoolStats;
import dev.pooled.PoolStopped;
import dev.pooled.Pools;
import io.quarkus.logging.Log;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Holds tasks up until the drain has begun, and logs how each pool has ended. */
@Singleton
public class Shutdown {

    private final CountDownLatch draining = new CountDownLatch(1);

    @Inject
    Pools pools;

    void onDraining(@Observes PoolDraining event) {
        draining.countDown();
    }

    /** A hang-up or a cancel that interrupts the task fails it. */
    void awaitDrain() {
        try {
            draining.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        until(() -> pools.all().stream().allMatch(Pool::isShutdown));
    }

    static void until(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    void onStopped(@Observes PoolStopped event) {
        PoolStats stats = pools.get(event.pool()).stats();
        Log.infof(
                "%s: %d succeeded, %d rejected, of %d",
                event.pool(), stats.count(Outcome.SUCCEEDED), stats.count(Outcome.REJECTED), stats.submitted());
    }
}
