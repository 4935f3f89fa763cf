package dev.pooled.benchmarks;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.MoreExecutors;
import dev.pooled.PoolLimits;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import org.dromara.dynamictp.core.executor.OrderedDtpExecutor;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One way to run the tasks of each key in order, on the threads of the pool {@code sixteen}, with MDC and a request scope. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class KeyedContest {

    @Param({"POOLED", "DYNAMIC_TP_ORDERED", "GUAVA"})
    public Contender contender;

    Function<Integer, Dispatch> byKey;

    @Setup
    public void start() {
        PoolLimits limits = Application.pool("sixteen").limits();
        QuarkusBeans beans = Application.bean(QuarkusBeans.class);
        byKey = switch (contender) {
            case POOLED -> key -> job -> beans.pooledInOrder(key, job);
            case DYNAMIC_TP_ORDERED -> dynamicTp(limits);
            case GUAVA -> guava(limits);
            default -> throw contender.notInThisBenchmark();
        };
    }

    private static Function<Integer, Dispatch> dynamicTp(PoolLimits limits) {
        OrderedDtpExecutor executor = new OrderedDtpExecutor(
                limits.maxSize(), limits.maxSize(), 60, SECONDS, new LinkedBlockingQueue<>(limits.queueCapacity()));
        return key -> withContext(task -> executor.execute(task, key));
    }

    /** It never forgets a key, which saves it the work that an application with endless keys would have. */
    private static Function<Integer, Dispatch> guava(PoolLimits limits) {
        Executor threads = Executors.newFixedThreadPool(limits.maxSize());
        Map<Integer, Dispatch> known = new ConcurrentHashMap<>();
        return key -> known.computeIfAbsent(key, any -> withContext(MoreExecutors.newSequentialExecutor(threads)));
    }

    private static Dispatch withContext(Executor executor) {
        Executor wrapping = task -> executor.execute(PeerContext.withMdc(PeerContext.withRequestScope(task)));
        return job -> CompletableFuture.supplyAsync(job, wrapping);
    }
}
