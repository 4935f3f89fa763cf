package dev.pooled.runtime.engine;

import dev.pooled.runtime.scheduler.Scheduler;
import java.util.Collection;
import java.util.function.LongSupplier;

/** What concerns several engines at once. */
public final class Engines {

    private Engines() {}

    /** Waits until all are idle at one moment: each was found idle, and none has accepted anything meanwhile. */
    public static boolean awaitIdle(Collection<Engine> engines, long nanos) {
        long start = System.nanoTime();
        LongSupplier accepted = () -> engines.stream()
                .mapToLong(engine -> engine.update(Scheduler::accepted))
                .sum();
        do {
            long before = accepted.getAsLong();
            if (!engines.stream().allMatch(engine -> engine.awaitIdle(nanos - (System.nanoTime() - start)))) {
                return false;
            }
            if (accepted.getAsLong() == before) {
                return true;
            }
        } while (System.nanoTime() - start < nanos);
        return false;
    }
}
