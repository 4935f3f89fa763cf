package dev.pooled.benchmarks;

import java.time.Duration;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.infra.Blackhole;

/** Work of a known size. */
final class Jobs {

    private static final double TOKENS_PER_NANO = calibrate();

    private Jobs() {}

    /** A fixed amount of arithmetic, which takes longer if the thread has to share its core. */
    static Runnable computing(Duration cpuTime) {
        long tokens = (long) (cpuTime.toNanos() * TOKENS_PER_NANO);
        return () -> Blackhole.consumeCPU(tokens);
    }

    static Runnable waiting(Duration time) {
        return () -> parkUntil(System.nanoTime() + time.toNanos());
    }

    /** Waits 1 ms nine times in ten, and else 10 ms, or 50 ms once in a hundred. That is 2.3 ms on average. */
    static Runnable unevenWait(Random random) {
        int percentile = random.nextInt(100);
        return waiting(Duration.ofMillis(percentile < 90 ? 1 : percentile < 99 ? 10 : 50));
    }

    static void parkUntil(long nanoTime) {
        for (long left = nanoTime - System.nanoTime(); left > 0; left = nanoTime - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    private static double calibrate() {
        int tokens = 50_000;
        long fastest = Long.MAX_VALUE;
        for (int round = 0; round < 2_000; round++) {
            long start = System.nanoTime();
            Blackhole.consumeCPU(tokens);
            fastest = Math.min(fastest, System.nanoTime() - start);
        }
        return (double) tokens / fastest;
    }
}
