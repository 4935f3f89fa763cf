package dev.pooled.deployment;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks that wait for work which they have set off. */
class ProgressTest {

    private static final int CORE_SIZE = 30;

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
            mp.context.ThreadContext.propagated=CDI
            quarkus.pooled.common.keep-alive=1ms
            quarkus.pooled.one.max-size=1
            quarkus.pooled.one.queue-capacity=1000
            quarkus.pooled.blocking.max-size=1
            quarkus.pooled.blocking.queue-capacity=0
            quarkus.pooled.blocking.rejection-policy=block
            """);

    @Inject
    Work work;

    @Inject
    Pools pools;

    @AfterEach
    void nothingIsLeft() {
        assertThat(pools.awaitIdle(Applications.PATIENCE)).isTrue();
    }

    @Test
    void aPoolGrowsForWhatItsTasksWaitForByAnyMeans() {
        Pool common = pools.get("common");
        Map<String, Runnable> waits = new LinkedHashMap<>();
        waits.put("a void call", () -> awaitVia(done -> work.inBackground(() -> done.complete(1))));
        waits.put(
                "the JDK's future",
                () -> CompletableFuture.supplyAsync(() -> 1, common).join());
        waits.put(
                "two stages",
                () -> common.completedFuture(1)
                        .thenApplyAsync(n -> n)
                        .thenApplyAsync(n -> n)
                        .join());
        waits.put(
                "a call composed later",
                () -> awaitVia(done ->
                        later(common).thenCompose(n -> work.call(() -> n)).thenAccept(done::complete)));
        waits.put(
                "a delayed Uni",
                () -> Uni.createFrom()
                        .item(1)
                        .onItem()
                        .delayIt()
                        .by(Duration.ofMillis(1))
                        .chain(work::uni)
                        .await()
                        .indefinitely());
        waits.put(
                "another pool and back",
                () -> work.expensive(() -> work.call(() -> 1).join()).join());
        waits.put(
                "a stage after another pool",
                () -> work.expensive(() -> 1).thenApplyAsync(n -> n, common).join());

        waits.forEach((means, wait) -> {
            Applications.eventually(() -> assertThat(common.stats().threads()).isLessThanOrEqualTo(CORE_SIZE));
            Phaser allStarted = new Phaser(CORE_SIZE);
            List<CompletableFuture<Integer>> tasks = Stream.generate(() -> work.call(() -> {
                        allStarted.arriveAndAwaitAdvance();
                        wait.run();
                        return 1;
                    }))
                    .limit(CORE_SIZE)
                    .toList();
            assertThat(CompletableFuture.allOf(tasks.toArray(CompletableFuture[]::new)))
                    .as(means)
                    .succeedsWithin(Applications.PATIENCE);
        });
    }

    @Test
    void aWorkerOfAFullPoolRunsWhatItsJoinDependsOn() {
        Pool one = pools.get("one");
        Pool io = pools.get("io");
        Map<String, Supplier<CompletableFuture<Integer>>> futures = new LinkedHashMap<>();
        futures.put("a stage that starts later", () -> later(one).thenApplyAsync(n -> n));
        futures.put(
                "stages in a row",
                () -> later(one).thenApplyAsync(n -> n).thenApply(n -> n).handleAsync((n, failure) -> n));
        futures.put("a composed call", () -> later(io).thenCompose(n -> one.supplyAsync(() -> n)));
        futures.put("the other of two", () -> later(io).thenCombine(later(one).thenApplyAsync(n -> 0), Integer::sum));
        futures.put(
                "another pool and back",
                () -> work.expensive(() -> one.supplyAsync(() -> 1).join()));
        futures.put(
                "a stage that joins",
                () -> later(io).thenApply(n -> one.supplyAsync(() -> n).join()));
        futures.put(
                "a timed wait elsewhere",
                () -> work.expensive(() -> assertThat(one.supplyAsync(() -> 1))
                        .succeedsWithin(Applications.PATIENCE)
                        .actual()));
        futures.put("a returned stage", () -> work.returning(() -> one.supplyAsync(() -> 1)));
        futures.put(
                "a copy",
                () -> io.copy(later(one).thenApplyAsync(n -> n))
                        .minimalCompletionStage()
                        .toCompletableFuture());
        futures.put("completeAsync", () -> one.<Integer>newIncompleteFuture().completeAsync(() -> 1));
        futures.put(
                "a long chain",
                () -> Stream.iterate(later(one), stage -> stage.thenApplyAsync(n -> n))
                        .skip(20_000)
                        .findFirst()
                        .orElseThrow());

        futures.forEach((kind, future) -> {
            assertThat(one.supplyAsync(() -> future.get().join()))
                    .as(kind)
                    .succeedsWithin(Applications.PATIENCE)
                    .isEqualTo(1);
            assertThat(one.submit(() -> future.get().get()))
                    .as(kind)
                    .succeedsWithin(Applications.PATIENCE)
                    .isEqualTo(1);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"common", "one"})
    void oneCallerRecursesDeeply(String name) {
        Pool pool = pools.get(name);

        assertThat(withTwoChildren(pool, 120)).succeedsWithin(Applications.PATIENCE);
        assertThat(throughAStage(pool, 120))
                .succeedsWithin(Applications.PATIENCE)
                .isEqualTo(120);
    }

    private static CompletableFuture<Void> withTwoChildren(Pool pool, int depth) {
        return pool.runAsync(() -> {
            if (depth > 0) {
                CompletableFuture.allOf(withTwoChildren(pool, depth - 1), withTwoChildren(pool, 0))
                        .join();
            }
        });
    }

    private static CompletableFuture<Integer> throughAStage(Pool pool, int depth) {
        return pool.supplyAsync(() -> depth == 0
                ? 0
                : throughAStage(pool, depth - 1).thenApply(n -> n + 1).join());
    }

    @Test
    void cancellingATaskDoesNotInterruptTheOneThatItIsRunningForItsJoin() throws Exception {
        Pool one = pools.get("one");
        CompletableFuture<Future<Boolean>> queued = new CompletableFuture<>();
        CompletableFuture<Void> started = new CompletableFuture<>();
        CompletableFuture<Void> cancelled = new CompletableFuture<>();
        Future<Boolean> waiter = one.submit(() -> queued.join().get());
        Future<Boolean> awaited = one.submit(() -> {
            started.complete(null);
            cancelled.join();
            return Thread.interrupted();
        });
        queued.complete(awaited);
        started.get(30, SECONDS);

        waiter.cancel(true);
        cancelled.complete(null);

        assertThat(awaited.get(30, SECONDS)).as("interrupted").isFalse();
    }

    @Test
    void aWorkersGetEndsWhenItsTaskIsCancelled() throws InterruptedException {
        Pool one = pools.get("one");
        Gate gate = new Gate();
        gate.open();
        Future<Object> waiter = one.submit(() -> {
            CompletableFuture<Object> never = one.newIncompleteFuture();
            gate.run();
            return never.get();
        });
        gate.awaitArrivals(1);
        Applications.eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .anyMatch(thread -> thread.getName().startsWith("one-") && thread.getState() == Thread.State.WAITING));

        assertThat(waiter.cancel(true)).isTrue();
    }

    @Test
    void interruptingACallerThatWaitsForRoomCancelsItsCall() {
        Pool pool = pools.get("blocking");
        try (Gate gate = new Gate()) {
            pool.execute(gate);
            Thread.currentThread().interrupt();

            assertThatThrownBy(() -> pool.execute(() -> {})).isInstanceOf(CancellationException.class);
            assertThat(work.blocking()).isCancelled();
            assertThat(work.blockingUni().subscribeAsCompletionStage()).isCompletedExceptionally();
            assertThatThrownBy(() -> pool.invokeAll(List.of(() -> 1))).isInstanceOf(InterruptedException.class);
        }
        assertThat(pool.stats().count(Outcome.CANCELLED)).isEqualTo(4);
        assertThat(pool.stats().count(Outcome.REJECTED)).isZero();
    }

    /** Waits in a way that the pool cannot see through. */
    private static void awaitVia(Consumer<CompletableFuture<Integer>> start) {
        CompletableFuture<Integer> done = new CompletableFuture<>();
        start.accept(done);
        done.join();
    }

    /** A future that a thread of no pool completes, once the current thread is waiting. */
    private static CompletableFuture<Integer> later(Pool pool) {
        CompletableFuture<Integer> future = pool.newIncompleteFuture();
        Thread waiter = Thread.currentThread();
        new Thread(() -> {
                    while (waiter.getState() == Thread.State.RUNNABLE) {
                        Thread.yield();
                    }
                    future.complete(1);
                })
                .start();
        return future;
    }

    @Singleton
    static class Work {

        @Pooled
        void inBackground(Runnable body) {
            body.run();
        }

        @Pooled
        CompletableFuture<Integer> call(Supplier<Integer> body) {
            return CompletableFuture.completedFuture(body.get());
        }

        @Pooled
        Uni<Integer> uni() {
            return Uni.createFrom().item(1);
        }

        @Pooled("expensive")
        CompletableFuture<Integer> expensive(Supplier<Integer> body) {
            return CompletableFuture.completedFuture(body.get());
        }

        @Pooled("expensive")
        CompletableFuture<Integer> returning(Supplier<CompletableFuture<Integer>> body) {
            return body.get();
        }

        @Pooled("blocking")
        CompletableFuture<Integer> blocking() {
            return CompletableFuture.completedFuture(1);
        }

        @Pooled("blocking")
        Uni<Integer> blockingUni() {
            return uni();
        }
    }
}
