package dev.pooled.benchmarks;

import dev.pooled.Pool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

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

    /** The pool {@code wide}, or the JDK's virtual threads with no pool around them. */
    @State(Scope.Benchmark)
    @SuppressWarnings("NullAway.Init")
    public static class VirtualThreads {

        @Param({"POOLED", "JDK"})
        public Contender contender;

        Executor executor;

        @Setup
        public void start() throws ReflectiveOperationException {
            executor = contender == Contender.POOLED
                    ? Application.pool("wide")
                    : (Executor) Executors.class
                            .getMethod("newVirtualThreadPerTaskExecutor")
                            .invoke(null);
        }
    }

    @Benchmark
    @OperationsPerInvocation(BLOCKED)
    public void virtualBlocked1000(VirtualThreads threads, Caller caller) throws InterruptedException {
        for (int round = 0; round < BLOCKED / FEW; round++) {
            blockTogether(threads.executor, FEW);
        }
    }

    @Benchmark
    @OperationsPerInvocation(BLOCKED)
    public void virtualBlocked100000(VirtualThreads threads, Caller caller) throws InterruptedException {
        blockTogether(threads.executor, BLOCKED);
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

    private static void blockTogether(Executor executor, int size) throws InterruptedException {
        CountDownLatch arrived = new CountDownLatch(size);
        CountDownLatch left = new CountDownLatch(size);
        CompletableFuture<Boolean> gate = new CompletableFuture<>();
        for (int i = 0; i < size; i++) {
            executor.execute(() -> {
                arrived.countDown();
                gate.join();
                left.countDown();
            });
        }
        arrived.await();
        gate.complete(true);
        left.await();
        if (executor instanceof Pool pool) {
            awaitIdle(pool);
        }
    }

    private static void awaitIdle(Pool pool) {
        if (!pool.awaitIdle(Duration.ofMinutes(5)) || pool.stats().callerRuns() > 0) {
            throw new IllegalStateException(pool + " did not run all its tasks itself");
        }
    }
}
