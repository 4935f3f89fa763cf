package dev.pooled.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import java.time.Duration;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** Tasks of 50 microseconds of CPU or 5 ms of waiting, that arrive at a steady rate or all at once. */
@OperationsPerInvocation(Caller.BURST)
public class RealTasks {

    private static final Runnable COMPUTE = Jobs.computing(Duration.ofNanos(50_000));
    private static final Runnable WAIT = Jobs.waiting(Duration.ofMillis(5));

    @Benchmark
    public void computeBurst(Contest contest, Caller caller) {
        arrive(contest, caller, COMPUTE, 0);
    }

    @Benchmark
    public void computeSteady(Contest contest, Caller caller) {
        arrive(contest, caller, COMPUTE, MICROSECONDS.toNanos(200));
    }

    @Benchmark
    public void waitBurst(Contest contest, Caller caller) {
        arrive(contest, caller, WAIT, 0);
    }

    @Benchmark
    public void waitSteady(Contest contest, Caller caller) {
        arrive(contest, caller, WAIT, MICROSECONDS.toNanos(500));
    }

    /** A task's wait counts from when it was due, so time that the caller loses in earlier calls counts too. */
    private static void arrive(Contest contest, Caller caller, Runnable work, long interval) {
        long start = System.nanoTime();
        caller.burst(Caller.BURST, i -> {
            long due = start + i * interval;
            Jobs.parkUntil(due);
            return contest.dispatch.call(() -> {
                Costs.recordWait(System.nanoTime() - due);
                work.run();
                return Thread.currentThread();
            });
        });
    }
}
