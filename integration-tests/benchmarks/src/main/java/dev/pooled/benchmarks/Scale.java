package dev.pooled.benchmarks;

import dev.pooled.Pool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** Whether a task costs more when there are very many. Each invocation has the same number of tasks in all. */
public class Scale {

    private static final int QUEUED = 1_000_000;
    private static final int BLOCKED = 100_000;
    private static final int FEW = 1_000;

    @Benchmark
    @OperationsPerInvocation(QUEUED)
    public void queueOf1000(Caller caller) {
        for (int round = 0; round < QUEUED / FEW; round++) {
            queueAndCancelHalf(FEW);
        }
    }

    @Benchmark
    @OperationsPerInvocation(QUEUED)
    public void queueOf1000000(Caller caller) {
        queueAndCancelHalf(QUEUED);
    }

    @Benchmark
    @OperationsPerInvocation(BLOCKED)
    public void virtualBlocked1000(Caller caller) throws InterruptedException {
        for (int round = 0; round < BLOCKED / FEW; round++) {
            blockTogether(FEW);
        }
    }

    @Benchmark
    @OperationsPerInvocation(BLOCKED)
    public void virtualBlocked100000(Caller caller) throws InterruptedException {
        blockTogether(BLOCKED);
    }

    private static void queueAndCancelHalf(int size) {
        Pool pool = Application.pool("expiring");
        CompletableFuture<Boolean> gate = new CompletableFuture<>();
        pool.execute(gate::join);
        List<CompletableFuture<Thread>> futures = Stream.generate(() -> pool.supplyAsync(Dispatch.TINY_JOB))
                .limit(size)
                .toList();
        for (int i = 1; i < size; i += 2) {
            futures.get(i).cancel(false);
        }
        gate.complete(true);
        awaitIdle(pool);
    }

    private static void blockTogether(int size) throws InterruptedException {
        Pool pool = Application.pool("wide");
        CountDownLatch arrived = new CountDownLatch(size);
        CompletableFuture<Boolean> gate = new CompletableFuture<>();
        for (int i = 0; i < size; i++) {
            pool.execute(() -> {
                arrived.countDown();
                gate.join();
            });
        }
        arrived.await();
        gate.complete(true);
        awaitIdle(pool);
    }

    private static void awaitIdle(Pool pool) {
        if (!pool.awaitIdle(Duration.ofMinutes(5)) || pool.stats().callerRuns() > 0) {
            throw new IllegalStateException(pool + " did not run all its tasks itself");
        }
    }
}
