package dev.pooled.benchmarks;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Threads;

/** Tasks that do nothing, so that all the time is the executor's. */
public class TinyTasks {

    private static final int CALLERS = 4;
    private static final int CALLS_EACH = 10;

    @Benchmark
    @OperationsPerInvocation(Caller.BURST)
    public void burst(Contest contest, Caller caller) {
        caller.burst(Caller.BURST, i -> contest.dispatch.call(Dispatch.TINY_JOB));
    }

    @Benchmark
    @OperationsPerInvocation(Caller.BURST)
    public void burstReadingMdc(Contest contest, Caller caller) {
        caller.burst(Caller.BURST, i -> contest.dispatch.call(Dispatch::readMdc));
    }

    @Benchmark
    public void callAndJoin(Contest contest, Caller caller) {
        Caller.requireElsewhere(contest.dispatch.call(Dispatch.TINY_JOB).join());
    }

    @Benchmark
    @Threads(CALLERS)
    @OperationsPerInvocation(CALLS_EACH)
    public void fourCallers(Contest contest, Caller caller) {
        caller.burst(CALLS_EACH, i -> contest.dispatch.call(Dispatch.TINY_JOB));
    }
}
