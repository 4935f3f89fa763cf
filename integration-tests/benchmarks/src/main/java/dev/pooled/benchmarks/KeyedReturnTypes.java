package dev.pooled.benchmarks;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Bursts of tiny tasks with a key and {@code attempts}, through each return type. No peer has both. */
@State(Scope.Benchmark)
@OperationsPerInvocation(Caller.BURST)
public class KeyedReturnTypes {

    private static final int KEYS = 10;

    private final QuarkusBeans beans = Application.bean(QuarkusBeans.class);

    @Benchmark
    public void keyedFuture(Caller caller) {
        caller.burst(Caller.BURST, i -> beans.scheduledFuture(i % KEYS, Dispatch.TINY_JOB));
    }

    @Benchmark
    public void keyedUni(Caller caller) {
        caller.burstAwaitingTheLastFirst(
                i -> beans.scheduledUni(i % KEYS, Dispatch.TINY_JOB).subscribeAsCompletionStage());
    }

    @Benchmark
    public void keyedVoid(Caller caller) {
        caller.burstAwaitingTheLastFirst(i -> Interfaces.signalledBy(job -> beans.scheduledVoid(i % KEYS, job)));
    }
}
