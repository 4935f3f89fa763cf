package dev.pooled.benchmarks;

import com.pivovarit.collectors.ParallelCollectors;
import dev.pooled.Pool;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logmanager.MDC;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** A function applied to each item of a list on 16 threads, with the caller's MDC and a request scope for each item. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class Mapping {

    private static final int MANY = 100_000;
    private static final int FEW = 100;
    private static final int WAITING = 1_000;

    @Param({"POOLED", "PARALLEL_COLLECTORS", "PARALLEL_COLLECTORS_BATCHING", "MUTINY"})
    public Contender contender;

    private final List<Runnable> tiny = Collections.nCopies(MANY, () -> {});
    private final Random random = new Random(1);
    private final Pool pool = Application.pool("sixteen");
    private final int threads = pool.limits().maxSize();
    private final Executor executor = Executors.newFixedThreadPool(threads);

    @Benchmark
    @OperationsPerInvocation(MANY)
    public void mapTiny100000(Caller caller) {
        map(tiny);
    }

    @Benchmark
    @OperationsPerInvocation(MANY)
    public void mapReadingMdc100000(Caller caller) {
        map(Collections.nCopies(MANY, Dispatch::readMdc));
    }

    @Benchmark
    @OperationsPerInvocation(FEW)
    public void mapTiny100(Caller caller) {
        map(tiny.subList(0, FEW));
    }

    @Benchmark
    @OperationsPerInvocation(WAITING)
    public void mapWaiting(Caller caller) {
        map(Stream.generate(() -> Jobs.unevenWait(random)).limit(WAITING).toList());
    }

    private void map(List<Runnable> items) {
        Function<Runnable, Thread> inContext = inCallersContext();
        CompletableFuture<List<Thread>> results =
                switch (contender) {
                    case POOLED -> pool.map(items, Mapping::apply);
                    case PARALLEL_COLLECTORS ->
                        items.stream()
                                .collect(
                                        ParallelCollectors.parallel(inContext, Collectors.toList(), executor, threads));
                    case PARALLEL_COLLECTORS_BATCHING ->
                        items.stream()
                                .collect(ParallelCollectors.Batching.parallel(
                                        inContext, Collectors.toList(), executor, threads));
                    case MUTINY ->
                        Multi.createFrom()
                                .iterable(items)
                                .onItem()
                                .transformToUni(item -> Uni.createFrom()
                                        .item(() -> inContext.apply(item))
                                        .runSubscriptionOn(executor))
                                .merge(threads)
                                .collect()
                                .asList()
                                .subscribeAsCompletionStage();
                    default -> throw contender.notInThisBenchmark();
                };
        if (results.join().size() != items.size()) {
            throw new IllegalStateException("Results are missing, so this run is refused");
        }
    }

    /** Quarkus gives each of Mutiny's items the caller's own request scope, so those get no other. */
    private Function<Runnable, Thread> inCallersContext() {
        Map<String, Object> mdc = MDC.copyObject();
        return item -> apply(
                PeerContext.withMdc(mdc, contender == Contender.MUTINY ? item : PeerContext.withRequestScope(item)));
    }

    private static Thread apply(Runnable item) {
        item.run();
        return Thread.currentThread();
    }
}
