package dev.pooled.benchmarks;

import dev.pooled.Pool;
import dev.pooled.PoolLimits;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;

/** Starts from a badly sized pool, asks the advisor once, and compares its advice with a sweep of sizes. */
final class AdvisorTrial {

    private static final int[] SIZES = {1, 2, 3, 4, 5, 6, 8, 12, 16, 20, 24, 32, 48, 64, 128};
    private static final int QUEUE = 200;
    private static final Duration RUN = Duration.ofSeconds(1);

    private static final Duration OBSERVATION = Duration.ofSeconds(4);

    private AdvisorTrial() {}

    static void run() {
        System.setProperty("quarkus.pooled.monitor-interval", "250ms");
        System.out.println(
                "\n| Load | Started with | Advised | Tasks a second | Share of the best | Fewest threads for 90% |\n|---|--:|--:|--:|--:|--:|");
        trial("1 ms CPU", 0);
        trial("1 ms CPU, 1 ms waiting", 1);
        trial("1 ms CPU, 9 ms waiting", 9);
    }

    private static void trial(String load, int waitMillis) {
        Runnable compute = Jobs.computing(Duration.ofMillis(1));
        Runnable wait = Jobs.waiting(Duration.ofMillis(waitMillis));
        Runnable task = () -> {
            compute.run();
            wait.run();
        };
        TreeMap<Integer, Double> sweep = new TreeMap<>();
        throughput(2, task, RUN);
        Arrays.stream(SIZES).forEach(size -> sweep.put(size, throughput(size, task, RUN)));
        double best = Collections.max(sweep.values());
        int fewest = sweep.entrySet().stream()
                .filter(size -> size.getValue() >= 0.9 * best)
                .findFirst()
                .orElseThrow()
                .getKey();
        for (int badSize : List.of(1, 200)) {
            // A pool remembers its last busy period, so each trial has its own.
            Pool fresh = Application.pool("trial-" + waitMillis + "-" + badSize);
            throughput(fresh, badSize, task, OBSERVATION);
            int advised = fresh.advice().limits().orElseThrow().maxSize();
            double reached = throughput(advised, task, RUN.multipliedBy(2));
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %d | %d | %,.0f | %.0f%% | %d |%n",
                    load,
                    badSize,
                    advised,
                    reached,
                    100 * reached / best,
                    fewest);
        }
    }

    /** Under the policy block, only the pool's threads run tasks. */
    private static double throughput(int threads, Runnable task, Duration time) {
        return throughput(Application.pool("block"), threads, task, time);
    }

    /** One producer keeps the pool full. */
    private static double throughput(Pool pool, int threads, Runnable task, Duration time) {
        pool.resize(new PoolLimits(threads, threads, QUEUE));
        long start = System.nanoTime();
        long tasks = 0;
        for (; System.nanoTime() - start < time.toNanos(); tasks++) {
            pool.execute(task);
        }
        if (!pool.awaitIdle(Duration.ofMinutes(1))) {
            throw new IllegalStateException(pool + " did not finish");
        }
        return tasks * 1e9 / (System.nanoTime() - start);
    }
}
