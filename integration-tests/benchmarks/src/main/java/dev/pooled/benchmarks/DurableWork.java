package dev.pooled.benchmarks;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Stored tasks that do nothing, on PostgreSQL and 20 threads. Each contender keeps running throughout. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class DurableWork {

    static final int THREADS = 20;

    static final int BACKLOG = 5_000;
    private static final Semaphore RAN = new Semaphore(0);

    private static volatile CompletableFuture<Boolean> gate = CompletableFuture.completedFuture(true);

    @Param({"POOLED", "JOBRUNR", "QUARTZ", "DB_SCHEDULER", "DB_SCHEDULER_AHEAD", "DB_SCHEDULER_FAR_AHEAD"})
    public Contender contender;

    private JobStore store;

    /** Code that stores tasks. */
    interface Storing {
        void run() throws Exception;
    }

    /** The body of every task. */
    public static void run() {
        gate.join();
        RAN.release();
    }

    @Setup
    public void open() throws Exception {
        store = storeOf(contender);
    }

    static JobStore storeOf(Contender contender) throws Exception {
        return switch (contender) {
            case POOLED -> PooledStore.open();
            case JOBRUNR -> new JobRunrStore();
            case QUARTZ -> new QuartzStore();
            case DB_SCHEDULER -> new DbSchedulerStore(0.5, 1);
            case DB_SCHEDULER_AHEAD -> new DbSchedulerStore(1, 4);
            case DB_SCHEDULER_FAR_AHEAD -> new DbSchedulerStore(4, 20);
            default -> throw contender.notInThisBenchmark();
        };
    }

    /** Stores a backlog while the first tasks hold all threads, so that neither storing nor the first poll is timed. */
    static void fill(Storing storing) throws Exception {
        gate = new CompletableFuture<>();
        storing.run();
        while (gate.getNumberOfDependents() == 0) {
            Jobs.waiting(Duration.ofMillis(1)).run();
        }
    }

    static void workOff() throws InterruptedException {
        gate.complete(true);
        RAN.acquire(BACKLOG);
    }

    /** The tasks that are waiting when the clock starts. */
    @State(Scope.Benchmark)
    public static class Backlog {

        @Setup(Level.Invocation)
        public void fill(DurableWork work, Caller caller) throws Exception {
            DurableWork.fill(() -> work.store.addMany(BACKLOG));
        }
    }

    @Benchmark
    @OperationsPerInvocation(BACKLOG)
    public void backlog(Backlog filled) throws InterruptedException {
        workOff();
    }

    /** Waits for a random time, so that a call finds the threads idle and comes at any point between two polls. */
    @State(Scope.Benchmark)
    public static class Idle {

        @Setup(Level.Invocation)
        public void pause(DurableWork work) {
            long millis = work.contender == Contender.JOBRUNR ? SECONDS.toMillis(JobRunrStore.POLL_SECONDS) : 5;
            Jobs.waiting(Duration.ofMillis(1 + ThreadLocalRandom.current().nextLong(millis)))
                    .run();
        }
    }

    /** From before the call, so it includes the commit. */
    @Benchmark
    public void storeToStart(Idle idle, Caller caller) throws Exception {
        store.add();
        RAN.acquire();
    }
}
