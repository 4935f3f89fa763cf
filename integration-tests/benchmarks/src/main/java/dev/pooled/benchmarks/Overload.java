package dev.pooled.benchmarks;

import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What a call costs when the pool is full. Its one thread is held up throughout, except under {@code BLOCK}. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class Overload {

    private static final PoolLimits SMALL = new PoolLimits(1, 1, 10);

    @Param({"POOLED", "SPRING"})
    public Contender contender;

    @Param({"CALLER_RUNS", "ABORT", "DISCARD", "DISCARD_OLDEST", "BLOCK"})
    public RejectionPolicy policy;

    private final CompletableFuture<Thread> gate = new CompletableFuture<>();
    private Dispatch dispatch;

    @Setup
    public void fill() {
        dispatch = contender == Contender.POOLED
                ? pooledMethod()
                : SpringBeans.start(SMALL, true, springPolicy()).service()::call;
        if (policy != RejectionPolicy.BLOCK) {
            dispatch.call(gate::join);
        }
    }

    private Dispatch pooledMethod() {
        Application.pool(policy.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .resize(SMALL);
        QuarkusBeans beans = Application.bean(QuarkusBeans.class);
        return switch (policy) {
            case CALLER_RUNS -> beans::pooledCallerRuns;
            case DISCARD -> beans::pooledDiscard;
            case DISCARD_OLDEST -> beans::pooledDiscardOldest;
            case BLOCK -> beans::pooledBlock;
            default -> beans::pooledAbort;
        };
    }

    private RejectedExecutionHandler springPolicy() {
        return switch (policy) {
            case CALLER_RUNS -> new ThreadPoolExecutor.CallerRunsPolicy();
            case DISCARD -> new ThreadPoolExecutor.DiscardPolicy();
            case DISCARD_OLDEST -> new ThreadPoolExecutor.DiscardOldestPolicy();
            case BLOCK ->
                (task, pool) -> {
                    try {
                        pool.getQueue().put(task);
                    } catch (InterruptedException e) {
                        throw new RejectedExecutionException(e);
                    }
                };
            default -> new ThreadPoolExecutor.AbortPolicy();
        };
    }

    @TearDown
    public void release() {
        gate.complete(Thread.currentThread());
    }

    @Benchmark
    public Object call(Caller caller) {
        try {
            return dispatch.call(Dispatch.TINY_JOB).toCompletableFuture();
        } catch (RejectedExecutionException refused) {
            return refused;
        }
    }
}
