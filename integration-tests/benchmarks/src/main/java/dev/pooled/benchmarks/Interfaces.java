package dev.pooled.benchmarks;

import dev.pooled.Pool;
import io.smallrye.mutiny.Uni;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Bursts of tiny tasks on {@code common} through each other interface, beside the nearest thing in Spring. */
@State(Scope.Benchmark)
@OperationsPerInvocation(Caller.BURST)
@SuppressWarnings("NullAway.Init")
public class Interfaces {

    private static final List<Callable<Thread>> BATCH = Collections.nCopies(Caller.BURST, Thread::currentThread);

    @Param({"POOLED", "SPRING"})
    public Contender contender;

    private Executor fireAndForget;
    private ExecutorService executor;
    private Dispatch stage;
    private Supplier<Uni<Thread>> uni;

    @Setup
    public void start() {
        Pool pool = Application.pool("common");
        if (contender == Contender.POOLED) {
            QuarkusBeans beans = Application.bean(QuarkusBeans.class);
            fireAndForget = beans::pooledVoid;
            executor = pool;
            stage = job -> beans.pooledStage(job).toCompletableFuture();
            uni = () -> beans.pooledUni(Dispatch.TINY_JOB);
        } else {
            SpringBeans spring = SpringBeans.start(pool.limits(), true, new ThreadPoolExecutor.CallerRunsPolicy());
            fireAndForget = spring.service()::run;
            executor = new org.springframework.core.task.support.ExecutorServiceAdapter(spring.executor()::execute);
            stage = spring.service()::call;
            uni = () -> Uni.createFrom().completionStage(stage.call(Dispatch.TINY_JOB));
        }
    }

    @Benchmark
    public void voidMethod(Caller caller) {
        caller.burstAwaitingTheLastFirst(i -> signalledBy(fireAndForget));
    }

    @Benchmark
    public void execute(Caller caller) {
        caller.burstAwaitingTheLastFirst(i -> signalledBy(executor));
    }

    static CompletableFuture<Thread> signalledBy(Executor route) {
        CompletableFuture<Thread> done = new CompletableFuture<>();
        route.execute(() -> done.complete(Thread.currentThread()));
        return done;
    }

    @Benchmark
    public void completionStage(Caller caller) {
        caller.burst(Caller.BURST, i -> stage.call(Dispatch.TINY_JOB));
    }

    @Benchmark
    public void uni(Caller caller) {
        caller.burstAwaitingTheLastFirst(i -> uni.get().subscribeAsCompletionStage());
    }

    @Benchmark
    public void thenApply(Caller caller) {
        caller.burst(Caller.BURST, i -> stage.call(Dispatch.TINY_JOB).thenApply(thread -> thread));
    }

    @Benchmark
    public void thenApplyAsync(Caller caller) {
        caller.burst(
                Caller.BURST,
                i -> stage.call(Dispatch.TINY_JOB).thenApplyAsync(thread -> Thread.currentThread(), executor));
    }

    @Benchmark
    public void submit(Caller caller) throws ExecutionException, InterruptedException {
        check(BATCH.stream().map(executor::submit).toList());
    }

    @Benchmark
    public void invokeAll(Caller caller) throws ExecutionException, InterruptedException {
        check(executor.invokeAll(BATCH));
    }

    private static void check(List<Future<Thread>> futures) throws ExecutionException, InterruptedException {
        for (Future<Thread> future : futures) {
            Caller.requireElsewhere(future.get());
        }
    }
}
