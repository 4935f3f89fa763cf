package dev.pooled.deployment;

import static dev.pooled.deployment.Applications.PATIENCE;
import static dev.pooled.deployment.Applications.eventually;
import static dev.pooled.deployment.Applications.failureOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.pooled.Pool;
import dev.pooled.PoolKey;
import dev.pooled.PoolLimits;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import dev.pooled.TaskRejectedException;
import dev.pooled.UnfinishedTask;
import dev.pooled.runtime.scheduler.Waiter;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.logging.MDC;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Work that follows from accepted work is neither lost nor stuck for want of room. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FollowUpTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
            quarkus.pooled.a.max-size=1
            quarkus.pooled.a.queue-capacity=4
            quarkus.pooled.a.retry.delay=1ms
            quarkus.pooled.b.max-size=1
            quarkus.pooled.b.queue-capacity=4
            quarkus.pooled.paced.max-size=2
            quarkus.pooled.paced.queue-capacity=2
            quarkus.pooled.paced.rate-limit=2000/s
            quarkus.pooled.blocking.max-size=1
            quarkus.pooled.blocking.queue-capacity=1
            quarkus.pooled.blocking.rejection-policy=block
            quarkus.pooled.hooks.max-size=8
            quarkus.pooled.hooks.queue-capacity=16
            quarkus.pooled.hooks.rejection-policy=abort
            quarkus.pooled.three.core-size=12
            quarkus.pooled.three.max-size=12
            quarkus.pooled.three.per-key.max-running=3
            quarkus.pooled.three.per-key.rate-limit=100000/s
            quarkus.pooled.hourly.per-key.rate-limit=1/h
            quarkus.pooled.timed.max-size=1
            quarkus.pooled.timed.queue-capacity=1
            quarkus.pooled.timed.run-timeout=10ms
            """);

    @Inject
    Work work;

    @Inject
    Pools pools;

    @PoolName("a")
    Pool a;

    @PoolName("b")
    Pool b;

    private final AtomicInteger done = new AtomicInteger();

    @BeforeEach
    void forget() {
        done.set(0);
    }

    @AfterEach
    void settle() {
        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
    }

    private void assertDone(int count) {
        settle();
        assertThat(done).hasValue(count);
    }

    @Test
    void keyedTasksMakeVoidCallsOnTheirOwnPool() {
        IntStream.range(0, 200).forEach(i -> work.onA(i % 3, () -> work.onA("shipping", done::incrementAndGet)));
        assertDone(200);
    }

    @Test
    void callbacksMakeKeyedCalls() {
        Stream.generate(() -> a.supplyAsync(() -> 1)
                        .thenCompose(debited -> work.stage("shop", () -> completedFuture(done.incrementAndGet()))))
                .limit(300)
                .toList()
                .forEach(CompletableFuture::join);
        assertDone(300);
    }

    @Test
    void theCallsOfAFanOutsItemsGoBeforeItsNextItem() {
        a.forEach(
                        Collections.nCopies(8_000, 0),
                        item -> IntStream.range(0, 3).forEach(i -> work.retried(done::incrementAndGet)))
                .join();
        assertDone(24_000);
    }

    @Test
    void asyncStagesWaitForTheRateWithoutTheThreadThatSetsThemOff() {
        Pool paced = pools.get("paced");
        CompletableFuture<Integer> start = paced.newIncompleteFuture();
        IntStream.range(0, 300).forEach(i -> start.thenApplyAsync(none -> done.incrementAndGet()));
        paced.pause();

        start.complete(0);

        paced.resume();
        assertDone(300);
    }

    @Test
    void cancellingAFutureWithAnAsyncStageDoesNotWaitForRoom() {
        Pool blocking = pools.get("blocking");
        blocking.pause();
        blocking.execute(() -> {});
        CompletableFuture<Object> source = blocking.newIncompleteFuture();
        source.handleAsync((value, failure) -> done.incrementAndGet());

        source.cancel(true);

        blocking.resume();
        assertDone(1);
    }

    @Test
    void followUpWorkWaitsForAPausedPoolAndGoesBeforeOtherProducers() {
        List<Object> order = new CopyOnWriteArrayList<>();
        Pool blocking = pools.get("blocking");
        CompletableFuture<Integer> start = blocking.newIncompleteFuture();
        start.thenRunAsync(() -> order.add("stage"));
        blocking.pause();
        blocking.execute(() -> {});
        new Thread(() -> blocking.execute(() -> order.add("producer"))).start();
        eventually(() -> assertThat(waitingForRoom(blocking)).isOne());
        start.complete(0);
        a.pause();
        b.runAsync(() -> IntStream.range(0, 100).forEach(i -> work.onA(i, done::incrementAndGet)))
                .join();

        blocking.resume();
        a.resume();
        assertDone(100);
        assertThat(order).containsExactly("stage", "producer");
    }

    private static int waitingForRoom(Pool pool) {
        return pool.unfinishedTasks(0).counts().get(UnfinishedTask.State.AWAITING_ROOM);
    }

    @Test
    void aTaskOfAnotherPoolIsHeldBackWhileThatClosesNoCycle() throws InterruptedException {
        try (Gate gate = new Gate()) {
            work.onA("key", gate);
            gate.awaitArrivals(1);
            b.execute(() -> IntStream.range(0, 100).forEach(i -> work.onA("key", done::incrementAndGet)));
            eventually(() -> assertThat(b.unfinishedTasks(1).oldest())
                    .anyMatch(task -> task.stack().toString().contains("Waiter.await")));
            assertThat(waitingForRoom(a)).isOne();
        }
        assertDone(100);
    }

    @Test
    void keyedCallsGoFromOnePoolToAnotherAndBack() {
        IntStream.range(0, 20)
                .forEach(i -> work.onA(
                        "key",
                        () -> IntStream.range(0, 10)
                                .forEach(j -> work.onB(
                                        "key",
                                        () -> IntStream.range(0, 10)
                                                .forEach(k -> work.onA("key", done::incrementAndGet))))));
        assertDone(2_000);
    }

    @Test
    void aPoolThatWaitsForAResultIsNotWaitedForInReturn() {
        b.runAsync(() -> a.runAsync(() -> IntStream.range(0, 100).forEach(i -> work.onB("key", done::incrementAndGet)))
                        .join())
                .join();
        assertDone(100);
    }

    @Test
    void thePlainCallbackOfAReturnedStageCallsTheSameKey() {
        CompletableFuture<Integer> answer = new CompletableFuture<>();
        work.stage(
                "key",
                () -> answer.thenRun(
                        () -> IntStream.range(0, 20).forEach(i -> work.onA("key", done::incrementAndGet))));
        eventually(
                () -> assertThat(a.unfinishedTasks(0).counts()).containsEntry(UnfinishedTask.State.AWAITING_STAGE, 1));

        answer.complete(1);

        assertDone(20);
    }

    @Test
    void pastTheLimitFollowUpWorkIsRejected() {
        CompletableFuture<Void> flood =
                a.runAsync(() -> IntStream.range(0, 11_000).forEach(i -> work.onA("key", done::incrementAndGet)));

        assertThat(failureOf(flood)).isInstanceOf(TaskRejectedException.class).hasMessageContaining("10000 calls");
        assertDone(10_002);
    }

    @Test
    void aCallbackThatMakesMoreCallsThanMayWaitRunsTheRestItself() {
        try (Gate gate = new Gate()) {
            a.runAsync(gate).thenRun(() -> IntStream.range(0, 11_000).forEach(i -> a.execute(done::incrementAndGet)));
        }
        assertDone(11_000);
    }

    @Test
    void aJoinFindsItsOwnPoolsTasksBehindAnotherPoolsFanOut() {
        assertThat(a.supplyAsync(() -> b.map(
                                        List.of(1, 2, 3),
                                        item -> a.supplyAsync(() -> 2 * item).join())
                                .join())
                        .join())
                .containsExactly(2, 4, 6);
    }

    @Test
    void aJoinFindsTheStageThatTheHolderOfItsKeyAwaits() {
        a.runAsync(() -> {
                    work.stage("key", () -> a.completedFuture(1).thenApplyAsync(one -> done.incrementAndGet()));
                    work.stage("key", () -> completedFuture(done.incrementAndGet()))
                            .join();
                })
                .join();
        assertDone(2);
    }

    @Test
    void keysThatMakeNoProgressLeaveRoomForOthers() throws InterruptedException {
        Pool hooks = pools.get("hooks");
        List<Long> accepted = new ArrayList<>();
        try (Gate gate = new Gate()) {
            for (String key : List.of("dead", "also dead", "healthy")) {
                accepted.add(IntStream.range(0, 50)
                        .filter(i -> catchThrowable(() -> hooks.withKey(key).execute(gate)) == null)
                        .count());
            }
        }
        assertThat(accepted).as("one that runs, and half of the free places").containsExactly(9L, 5L, 3L);
    }

    @Test
    void theFanOutsAndTasksOfAKeyShareItsLimit() throws InterruptedException {
        Pool three = pools.get("three");
        try (Gate gate = new Gate()) {
            three.withKey("key").execute(gate);
            IntStream.range(0, 3)
                    .forEach(i -> three.withKey("key").forEach(Collections.nCopies(10, 0), item -> {
                        gate.run();
                        done.incrementAndGet();
                    }));
            gate.awaitArrivals(3);
            eventually(() -> assertThat(three.unfinishedTasks(0).counts())
                    .containsEntry(UnfinishedTask.State.AWAITING_ITEMS, 2));
            assertThat(three.stats().active()).isEqualTo(3);
        }
        assertDone(30);
    }

    @Test
    void aKeysRateKeepsNoFinishedFanOut() {
        List<Integer> input = new ArrayList<>(List.of(1));
        WeakReference<Object> kept = new WeakReference<>(input);
        pools.get("hourly").withKey("key").forEach(input, item -> {}).join();
        input = null;

        eventually(() -> {
            System.gc();
            assertThat(kept.get()).isNull();
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100})
    void aFanOutFailsIfItsInputIsEmptiedOrRefilled(int refill) {
        List<Integer> batch = new ArrayList<>(Collections.nCopies(100, 1));
        a.pause();
        CompletableFuture<Void> all = a.forEach(batch, done::addAndGet);
        batch.clear();
        batch.addAll(Collections.nCopies(refill, 2));
        a.resume();

        assertThat(failureOf(all))
                .isInstanceOf(ConcurrentModificationException.class)
                .hasMessageContaining("Pass a copy");
        assertDone(0);
    }

    @Test
    void completeAsyncThrowsARejectionAndLeavesTheFutureAlone() {
        Pool hooks = pools.get("hooks");
        CompletableFuture<Integer> future = a.newIncompleteFuture();
        hooks.pause();
        IntStream.range(0, 16).forEach(i -> hooks.execute(() -> {}));
        Executor refusing = task -> {
            throw new RejectedExecutionException();
        };

        for (Executor executor : List.of(hooks, refusing)) {
            assertThatThrownBy(() -> future.completeAsync(() -> 1, executor))
                    .isInstanceOf(RejectedExecutionException.class);
        }

        hooks.resume();
        assertThat(future).isNotDone();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTaskOfAnotherPoolDoesNotWaitForTheKeyOfOneThatItFollowsFrom(boolean waitsUnseen) {
        AtomicInteger calls = new AtomicInteger();
        work.stage("key", () -> {
            CompletableFuture<Void> other = pools.get("b")
                    .runAsync(() -> IntStream.range(0, 50).forEach(i -> work.onA("key", calls::incrementAndGet)));
            return waitsUnseen
                    ? CompletableFuture.completedFuture(
                            CompletableFuture.allOf(other).join())
                    : other;
        });

        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        assertThat(calls).hasValue(50);
    }

    @Test
    void aProducerInAPlainCallbackIsHeldBackBeforeItTakesTheRoomOfFollowUpWork() throws InterruptedException {
        CompletableFuture<Object> pending = new CompletableFuture<>();
        work.stage("key", () -> pending);
        eventually(() -> assertThat(pools.get("a").unfinishedTasks(0).counts())
                .containsEntry(UnfinishedTask.State.AWAITING_STAGE, 1));
        CompletableFuture<Object> input = new CompletableFuture<>();
        input.thenRun(() -> IntStream.range(0, 2_000).forEach(i -> work.onA("key", () -> {})));
        Thread producer = new Thread(() -> input.complete(1));

        producer.start();

        eventually(() -> assertThat(LockSupport.getBlocker(producer)).isInstanceOf(Waiter.class));
        assertThat(pools.get("a").unfinishedTasks(0).counts()).containsEntry(UnfinishedTask.State.AWAITING_ROOM, 1_001);
        pending.complete(1);
        producer.join();
    }

    @Test
    void theCallbackOfATimeoutRunsNoTaskBesideThePoolsThreads() {
        Pool full = pools.get("b");
        CompletableFuture<Void> gate = new CompletableFuture<>();
        IntStream.range(0, 5).forEach(i -> full.execute(gate::join));
        CompletableFuture<String> thread = new CompletableFuture<>();
        Pool timed = pools.get("timed");
        timed.pause();
        CompletableFuture<?> fallback = timed.runAsync(gate::join)
                .handle((none, timeout) -> full.runAsync(
                        () -> thread.complete(Thread.currentThread().getName())));

        timed.resume();
        fallback.join();
        gate.complete(null);

        assertThat(thread.join()).startsWith("b-");
    }

    @Test
    void invokeAnyRunsItsOwnTasksWhenAllThreadsWaitInIt() {
        Pool pool = pools.get("paced");
        pool.resize(new PoolLimits(1, 1, 2));
        try {
            Future<Integer> result = pool.submit(() -> {
                pool.pause();
                pools.get("b").execute(() -> {
                    eventually(() -> assertThat(pool.stats().queued()).isOne());
                    pool.resume();
                });
                return pool.invokeAny(List.<Callable<Integer>>of(() -> 1));
            });

            assertThat(result).succeedsWithin(PATIENCE).isEqualTo(1);
        } finally {
            pool.resize(new PoolLimits(2, 2, 2));
        }
    }

    @Test
    void noThreadWaitsForRoomThatAReturnedStageKeepsUntilThatThreadIsFree() {
        CompletableFuture<Void> queued = new CompletableFuture<>();
        work.stage("key", () -> {
            queued.join();
            return b.runAsync(done::incrementAndGet);
        });
        b.execute(() -> IntStream.range(0, 9).forEach(i -> work.onA("key", done::incrementAndGet)));
        eventually(
                () -> assertThat(a.unfinishedTasks(0).counts()).containsEntry(UnfinishedTask.State.AWAITING_ROOM, 1));

        queued.complete(null);

        assertDone(10);
    }

    @Test
    void callbacksThatWaitUnseenForTheirOwnPoolAllGetOn() {
        a.pause();
        IntStream.range(0, 4)
                .forEach(i -> a.runAsync(() -> {})
                        .thenRun(() -> CompletableFuture.allOf(a.runAsync(done::incrementAndGet))
                                .join()));
        a.resume();

        assertDone(4);
    }

    @Test
    void aUniGoesOnWithTheMdcOfItsCaller() {
        MDC.put("user", "alice");
        CompletableFuture<Object> later = new CompletableFuture<>();
        CompletableFuture<Object> seen =
                work.uni(later).map(none -> MDC.get("user")).subscribeAsCompletionStage();
        MDC.clear();
        eventually(() -> assertThat(later.getNumberOfDependents()).isOne());

        later.complete(1);

        assertThat(seen).succeedsWithin(PATIENCE).isEqualTo("alice");
    }

    @Singleton
    static class Work {
        @Pooled("a")
        void onA(@PoolKey Object key, Runnable body) {
            body.run();
        }

        @Pooled("b")
        void onB(@PoolKey Object key, Runnable body) {
            body.run();
        }

        @Pooled("a")
        Uni<Object> uni(CompletableFuture<Object> result) {
            return Uni.createFrom().completionStage(result);
        }

        @Pooled(value = "a", attempts = 3)
        void retried(Runnable body) {
            body.run();
        }

        @Pooled("a")
        <T> CompletableFuture<T> stage(@PoolKey Object key, Supplier<CompletableFuture<T>> body) {
            return body.get();
        }
    }
}
