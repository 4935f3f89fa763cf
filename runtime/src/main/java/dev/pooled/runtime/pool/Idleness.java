package dev.pooled.runtime.pool;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.Engines;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** The application's wait for pools to have nothing left to do. */
final class Idleness {

    private Idleness() {}

    /** Returns false if the time ran out, or the thread was interrupted. */
    static boolean await(Collection<ManagedPool> pools, Duration timeout) {
        List<Engine> engines = pools.stream().map(ManagedPool::engine).toList();
        long start = System.nanoTime();
        LongSupplier left = () -> Math.max(NANOSECONDS.convert(timeout), 0) - (System.nanoTime() - start);
        while (Engines.awaitIdle(engines, left.getAsLong())) {
            long wait = pools.stream()
                    .mapToLong(pool -> pool.stored().nanosUntilNextRetry(left.getAsLong()))
                    .min()
                    .orElse(Alarm.NEVER);
            if (wait == Alarm.NEVER) {
                // A retry that has just ended may have set off other work.
                return Engines.awaitIdle(engines, left.getAsLong());
            }
            LockSupport.parkNanos(Math.min(wait, left.getAsLong()));
            if (left.getAsLong() <= 0 || Thread.currentThread().isInterrupted()) {
                return false;
            }
        }
        return false;
    }
}
