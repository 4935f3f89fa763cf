package dev.pooled.deployment.limits;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.PoolAlert;
import dev.pooled.PoolDraining;
import dev.pooled.PoolLimits;
import dev.pooled.PoolStats;
import dev.pooled.Pools;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The application of {@link SmallHeapTest}. Its argument names the scenario to run. */
@QuarkusMain
public class Scenarios implements QuarkusApplication {

    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final int A_FEW_HUNDRED = 300;

    @Inject
    Pools pools;

    @Inject
    Work work;

    private final CompletableFuture<Void> release = new CompletableFuture<>();

    @Override
    public int run(String... arguments) throws Exception {
        try {
            // On a thread of its own, because a caller that runs a task can hang with it.
            FutureTask<Object> scenario = new FutureTask<>(
                    () -> Scenarios.class.getMethod(arguments[0]).invoke(this));
            new Thread(scenario).start();
            await(scenario);
        } finally {
            release.complete(null);
        }
        check(pools.awaitIdle(PATIENCE), "the pools become idle");
        for (Pool pool : pools.all()) {
            PoolStats stats = pool.stats();
            check(Arrays.stream(Outcome.values()).mapToLong(stats::count).sum() == stats.submitted(), "counts add up");
            check(stats.active() == 0 && stats.queued() == 0, "all slots are free");
        }
        System.out.println(arguments[0] + " passed");
        return 0;
    }

    public void waitGraphs() throws Exception {
        List<Pool> used = Stream.of("one", "small", "common").map(pools::get).toList();
        for (int seed = 0; seed < 1_500; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            // Two full pools with queues can wait for each other for ever. One that has no queue never makes a caller
            // wait.
            List<Pool> some =
                    List.of(used.get(seed % 3), pools.get("expensive")).subList(0, random.nextInt(1, 3));
            WaitGraph graph =
                    new WaitGraph(some, new AtomicInteger(), some.get(0).newIncompleteFuture());
            graph.shared().completeAsync(() -> 0);
            List<CompletableFuture<Integer>> roots = random.longs(6)
                    .mapToObj(
                            root -> some.get(Math.floorMod(root, some.size())).supplyAsync(() -> graph.visit(root, 6)))
                    .toList();
            int tasks = 0;
            for (CompletableFuture<Integer> root : roots) {
                tasks += await(root);
            }
            check(tasks == graph.runs().get(), "each task of graph " + seed + " runs once");
            used.forEach(Scenarios::checkBounds);
        }
    }

    public void manyKeys() {
        Pool pool = pools.get("common");
        for (int key = 0; key < 1_000_000; key++) {
            pool.withKey("x".repeat(200) + key).execute(() -> {});
        }
        check(pool.awaitIdle(PATIENCE) && pool.stats().count(Outcome.SUCCEEDED) == 1_000_000, "every key's task runs");
    }

    public void manyItems() throws Exception {
        LongAdder sum = new LongAdder();
        await(pools.get("small")
                .forEach(
                        () -> Stream.generate(() -> new byte[100])
                                .limit(5_000_000)
                                .iterator(),
                        item -> sum.add(item.length)));
        check(sum.sum() == 500_000_000, "every item is processed");
    }

    public void selfCalls() {
        AtomicInteger calls = new AtomicInteger();
        callTwice(30, calls);
        check(pools.awaitIdle(PATIENCE) && calls.get() >= 1_000_000, "the calls are made");
        check(pools.get("common").stats().count(Outcome.SUCCEEDED) == calls.get(), "every call succeeds");
    }

    private void callTwice(int depth, AtomicInteger calls) {
        work.inBackground(() -> {
            if (calls.incrementAndGet() < 1_000_000 && depth > 0) {
                checkBounds(pools.get("common"));
                callTwice(depth - 1, calls);
                callTwice(depth - 1, calls);
            }
        });
    }

    public void failures() {
        for (int i = 0; i < 40_000; i++) {
            CompletableFuture<Object> future =
                    work.call(() -> CompletableFuture.failedFuture(new IllegalStateException("x".repeat(16_000))));
            if (i < 20_000) {
                check(thrownBy(future::join) instanceof CompletionException, "the caller gets the failure");
            }
        }
    }

    public void failingAlternatives() {
        Callable<Object> failing = () -> {
            throw new IllegalStateException();
        };
        check(
                thrownBy(() -> {
                                    try {
                                        pools.get("common").invokeAny(Collections.nCopies(500_000, failing));
                                    } catch (InterruptedException | ExecutionException e) {
                                        throw new CompletionException(e);
                                    }
                                })
                                .getCause()
                        instanceof ExecutionException,
                "invokeAny fails");
    }

    public void stuckCallbacks() throws Exception {
        Pool pool = pools.get("expiring");
        pool.execute(release::join);
        List<CompletableFuture<Void>> futures = new ArrayList<>();
        for (int i = 0; i < 2_000; i++) {
            futures.add(pool.runAsync(() -> {}));
            futures.get(i).whenComplete(blockUnlessOn(Thread.currentThread()));
        }
        // Waiting in get() would make this thread run callbacks.
        eventually(
                () -> futures.stream().allMatch(CompletableFuture::isDone),
                "the futures fail although their callbacks are stuck");
        for (int i = 0; i < 300_000; i++) {
            byte[] argument = new byte[1_000];
            pool.supplyAsync(() -> argument).whenComplete(blockUnlessOn(Thread.currentThread()));
        }
        check(Thread.getAllStackTraces().size() < A_FEW_HUNDRED, "threads are bounded");
    }

    private BiConsumer<Object, Throwable> blockUnlessOn(Thread caller) {
        return (value, failure) -> {
            if (Thread.currentThread() != caller) {
                release.join();
            }
        };
    }

    public void endlessStages() {
        List<CompletableFuture<Object>> stages = Collections.synchronizedList(new ArrayList<>());
        Supplier<CompletableFuture<Object>> endless = () -> {
            CompletableFuture<Object> stage = new CompletableFuture<>();
            stages.add(stage);
            release.thenRun(() -> stage.complete(1));
            return stage;
        };
        IntStream.range(0, 100_000).forEach(i -> work.call(endless));
        Throwable refusal = thrownBy(work.call(endless)::join).getCause();
        check(refusal.getMessage().contains("max-pending-stages"), "the limit is named");
        check(stages.size() >= 50_000 && stages.size() <= 50_160, "the stages are bounded");
    }

    public void stackOverflows() throws Exception {
        Pool small = pools.get("small");
        // Classes whose initialisers overflow the stack are lost for good, which no pool can help.
        List<CompletableFuture<?>> futures = new ArrayList<>(100_000);
        IntStream.range(0, 100).forEach(i -> submitAndCancel(small, futures));
        for (int round = 0; round < 20; round++) {
            Thread deep = new Thread(null, () -> submitAtEveryDepth(small, futures), "deep", 256 * 1024);
            deep.start();
            deep.join();
        }
        eventually(() -> futures.stream().allMatch(CompletableFuture::isDone), "no future hangs");
        checkFullCapacity(small);
    }

    private static void submitAtEveryDepth(Pool pool, List<CompletableFuture<?>> futures) {
        try {
            submitAtEveryDepth(pool, futures);
        } catch (StackOverflowError atTheNextLevel) {
            submitAndCancel(pool, futures);
        }
    }

    private static void submitAndCancel(Pool pool, List<CompletableFuture<?>> futures) {
        futures.add(pool.supplyAsync(() -> 1));
        pool.supplyAsync(() -> 2).cancel(true);
        pool.execute(() -> {});
        futures.add(pool.withKey(futures.size() % 3).supplyAsync(() -> 3));
    }

    public void fullHeap() throws Exception {
        Pool timed = pools.get("timed");
        checkDeadlineAndAlerts(timed);
        List<CompletableFuture<?>> futures = new ArrayList<>(1_000);
        IntStream.range(0, 100).forEach(i -> futures.add(timed.supplyAsync(() -> new byte[10_000].length)));
        Supplier<Integer> allocating = () -> new byte[10_000].length;
        Object[] ballast = null;
        int errors = 0;
        for (int size = 1 << 20; errors < 150; ) {
            try {
                if (size == 0 && futures.size() < 1_000) {
                    futures.add(timed.supplyAsync(allocating));
                }
                ballast = new Object[] {ballast, new byte[size]};
            } catch (OutOfMemoryError full) {
                size /= 4;
                errors++;
            }
        }

        ballast = null;
        eventually(() -> futures.stream().allMatch(CompletableFuture::isDone), "no future hangs");
        checkDeadlineAndAlerts(timed);
        checkFullCapacity(pools.get("small"));
    }

    private void checkDeadlineAndAlerts(Pool timed) throws Exception {
        Future<Object> endless = timed.submit(() -> release.get());
        check(
                await(((CompletableFuture<Object>) endless).exceptionally(failure -> failure))
                        instanceof TimeoutException,
                "deadlines go on");
        Pool one = pools.get("one");
        CompletableFuture<Void> alerted = Observers.next();
        one.execute(alerted::join);
        one.execute(() -> {});
        await(alerted);
        check(one.awaitIdle(PATIENCE), "the pool recovers");
        // The same alert is raised again only after a check has seen the recovery.
        CompletableFuture<Void> later = Observers.next();
        Pool cpu = pools.get("cpu");
        IntStream.rangeClosed(0, cpu.limits().maxSize()).forEach(i -> cpu.execute(later::join));
        await(later);
    }

    public void exit() {

        pools.get("one").execute(Observers.DRAINING::join);
        pools.get("one").execute(() -> System.out.println("the queued task ran"));
        work.inBackground(() -> System.exit(7));
        Quarkus.waitForExit();
    }

    public void virtualThreads() throws Exception {
        Pool pool = pools.get("virtual");
        List<CompletableFuture<Void>> callers = Stream.generate(() -> pools.get("small")
                        .runAsync(() -> IntStream.range(0, 20_000)
                                .forEach(i -> pool.runAsync(Thread::yield).exceptionally(expired -> null))))
                .limit(3)
                .toList();
        await(CompletableFuture.allOf(callers.toArray(CompletableFuture[]::new)));
        for (int i = 0; i < 2_000; i++) {
            pool.runAsync(() -> {}).whenComplete(blockUnlessOn(Thread.currentThread()));
        }
        check(release.getNumberOfDependents() < A_FEW_HUNDRED, "threads in callbacks are bounded");
    }

    private void checkFullCapacity(Pool pool) throws Exception {
        check(pool.awaitIdle(PATIENCE), "the pool recovers");
        int max = pool.limits().maxSize();
        pool.resize(new PoolLimits(max, max, 0));
        CyclicBarrier together = new CyclicBarrier(max + 1);
        long callerRuns = pool.stats().callerRuns();
        IntStream.range(0, max).forEach(i -> pool.submit(() -> together.await(PATIENCE.toSeconds(), SECONDS)));
        together.await(PATIENCE.toSeconds(), SECONDS);
        check(pool.stats().callerRuns() == callerRuns, "the pool has all its slots");
    }

    private static void checkBounds(Pool pool) {
        PoolStats stats = pool.stats();
        PoolLimits limits = pool.limits();
        check(stats.active() <= limits.maxSize() && stats.threads() <= 2 * limits.maxSize(), "threads are bounded");
        check(stats.queued() <= limits.queueCapacity(), "the queue is bounded");
    }

    private static <T> T await(Future<T> future) throws Exception {
        return future.get(PATIENCE.toSeconds(), SECONDS);
    }

    private static void eventually(BooleanSupplier condition, String expectation) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            check(System.nanoTime() - start < PATIENCE.toNanos(), expectation);
            Thread.yield();
        }
    }

    private static Throwable thrownBy(Runnable code) {
        try {
            code.run();
            return new AssertionError("nothing was thrown");
        } catch (RuntimeException e) {
            return e;
        }
    }

    /** The application has no test libraries. */
    private static void check(boolean holds, String expectation) {
        if (!holds) {
            throw new AssertionError("Expected: " + expectation);
        }
    }

    @Singleton
    static class Observers {

        static final CompletableFuture<Void> DRAINING = new CompletableFuture<>();
        private static volatile CompletableFuture<Void> next = new CompletableFuture<>();

        static CompletableFuture<Void> next() {
            next = new CompletableFuture<>();
            return next;
        }

        void onAlert(@Observes PoolAlert alert) {
            next.complete(null);
        }

        void onDraining(@Observes PoolDraining event) {
            DRAINING.complete(null);
        }
    }
}
