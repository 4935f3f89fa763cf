package dev.pooled.benchmarks;

import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Bursts of tasks that do nothing, each under one of a few keys or of very many. */
@State(Scope.Benchmark)
public class TinyKeyedTasks {

    @Param({"10", "100000"})
    public int keys;

    @Benchmark
    @OperationsPerInvocation(Caller.BURST)
    public void keyedBurst(KeyedContest contest, Caller caller) {
        caller.burst(
                Caller.BURST,
                i -> contest.byKey
                        .apply(ThreadLocalRandom.current().nextInt(keys))
                        .call(Dispatch.TINY_JOB));
    }
}
