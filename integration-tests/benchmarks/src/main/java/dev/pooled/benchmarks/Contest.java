package dev.pooled.benchmarks;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.PoolLimits;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.dromara.dynamictp.core.aware.AwareManager;
import org.dromara.dynamictp.core.executor.DtpExecutor;
import org.dromara.dynamictp.core.support.ExecutorWrapper;
import org.dromara.dynamictp.core.support.ThreadPoolBuilder;
import org.dromara.dynamictp.core.support.task.wrapper.MdcTaskWrapper;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One contender with the sizes of the pool {@code common} or {@code expensive}. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class Contest {

    @Param({"POOLED", "SPRING", "BULKHEAD", "MANAGED_EXECUTOR", "DYNAMIC_TP", "SPRING_BARE", "JDK"})
    public Contender contender;

    @Param({"common", "expensive"})
    public String pool;

    Dispatch dispatch;

    @Setup
    public void start() {
        dispatch = create();
    }

    private Dispatch create() {
        boolean common = pool.equals("common");
        PoolLimits limits = Application.pool(pool).limits();
        QuarkusBeans beans = Application.bean(QuarkusBeans.class);
        return switch (contender) {
            case POOLED -> common ? beans::pooledCommon : beans::pooledExpensive;
            case SPRING, SPRING_BARE ->
                SpringBeans.start(limits, contender == Contender.SPRING, new ThreadPoolExecutor.CallerRunsPolicy())
                        .service()::call;
            case BULKHEAD ->
                job -> (common ? beans.bulkheadCommon(job) : beans.bulkheadExpensive(job)).toCompletableFuture();
            case MANAGED_EXECUTOR -> beans.managed(common)::supplyAsync;
            case DYNAMIC_TP -> through(dynamicTp(limits));
            case JDK ->
                through(new ThreadPoolExecutor(
                        limits.coreSize(),
                        limits.maxSize(),
                        60,
                        SECONDS,
                        common ? new LinkedBlockingQueue<>(limits.queueCapacity()) : new SynchronousQueue<>(),
                        new ThreadPoolExecutor.CallerRunsPolicy()));
            default -> throw contender.notInThisBenchmark();
        };
    }

    private static Dispatch through(Executor executor) {
        return job -> CompletableFuture.supplyAsync(job, executor);
    }

    private static Executor dynamicTp(PoolLimits limits) {
        DtpExecutor executor = ThreadPoolBuilder.newBuilder()
                .threadPoolName("dynamic")
                .corePoolSize(limits.coreSize())
                .maximumPoolSize(limits.maxSize())
                .workQueue(
                        limits.queueCapacity() == 0 ? "SynchronousQueue" : "VariableLinkedBlockingQueue",
                        Math.max(limits.queueCapacity(), 1),
                        false)
                .rejectedExecutionHandler("CallerRunsPolicy")
                .notifyEnabled(false)
                .taskWrapper(new MdcTaskWrapper())
                .buildDynamic();
        AwareManager.register(ExecutorWrapper.of(executor));
        return executor;
    }
}
