package dev.pooled.deployment;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.Pool;
import dev.pooled.PoolLimits;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.base.Failures;
import io.quarkus.arc.profile.IfBuildProfile;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MethodsTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
            quarkus.pooled.default-pool=io
            quarkus.pooled.one.max-size=1
            quarkus.pooled.one.queue-capacity=0
            quarkus.pooled.one.rejection-policy=abort
            """);

    @Inject
    Work work;

    @Inject
    WholeClass whole;

    @PoolName("one")
    Pool one;

    /** The application has no data source, so its build would fail if this counted. */
    @ApplicationScoped
    @IfBuildProfile("never")
    static class SwitchedOff {

        @Pooled(durable = true)
        void stored() {}
    }

    @AfterEach
    void settle() {
        assertThat(one.awaitIdle(Applications.PATIENCE)).isTrue();
    }

    @Test
    void everyReturnTypeRunsOnThePool() throws Exception {
        CompletableFuture<String> fromVoid = new CompletableFuture<>();
        work.run(() -> fromVoid.complete(thread()));

        assertThat(fromVoid.get()).startsWith("one-");
        settle();
        assertThat(work.future(() -> completedFuture(thread())).get()).startsWith("one-");
        assertThat(work.stage(() -> CompletableFuture.completedStage(thread()))
                        .toCompletableFuture()
                        .get())
                .startsWith("one-");
        assertThat(work.uni(() -> Uni.createFrom().item(MethodsTest::thread))
                        .await()
                        .indefinitely())
                .startsWith("one-");
        assertThat(work.plain(() -> {
                            FutureTask<String> task = new FutureTask<>(MethodsTest::thread);
                            task.run();
                            return task;
                        })
                        .get())
                .startsWith("one-");
    }

    @Test
    void theCallerGetsTheBodysOwnException() {
        IOException failure = new IOException("disk");

        assertThat(Applications.failureOf(work.future(() -> {
                    throw failure;
                })))
                .isSameAs(failure);
        assertThat(work.future(() -> CompletableFuture.failedFuture(failure).thenApply(x -> x))
                        .handle((value, thrown) -> thrown)
                        .join())
                .isSameAs(failure);
        assertThat(Applications.failureOf(
                        work.uni(() -> Uni.createFrom().failure(failure)).subscribeAsCompletionStage()))
                .isSameAs(failure);
    }

    @Test
    void nullInPlaceOfAFutureIsANullResult() {
        assertThat(work.future(() -> null).join()).isNull();
        assertThat(work.uni(() -> null).await().indefinitely()).isNull();
    }

    @Test
    void anUnfinishedStageFreesTheThreadButNotTheTask() {
        CompletableFuture<String> later = new CompletableFuture<>();
        CompletableFuture<String> result = work.future(() -> later);
        Applications.eventually(() -> assertThat(one.stats().active()).isZero());

        assertThat(work.future(() -> completedFuture("next")).join()).isEqualTo("next");
        assertThat(one.awaitIdle(Duration.ZERO)).isFalse();
        later.complete("late");
        assertThat(result.join()).isEqualTo("late");
    }

    @Test
    void aUniRunsOnceForEachSubscription() {
        AtomicInteger runs = new AtomicInteger();
        Uni<Integer> uni = work.uni(() -> Uni.createFrom().item(runs.incrementAndGet()));
        assertThat(one.awaitIdle(Applications.PATIENCE)).isTrue();
        assertThat(runs).hasValue(0);

        assertThat(List.of(
                        uni.await().indefinitely(),
                        uni.await().indefinitely(),
                        uni.await().indefinitely()))
                .containsExactly(1, 2, 3);
    }

    @Test
    void aRefusalFailsAFutureButIsThrownByVoid() {
        try (Gate gate = new Gate()) {
            work.run(gate);

            assertThat(Applications.failureOf(work.future(() -> null))).isInstanceOf(TaskRejectedException.class);
            assertThatThrownBy(() -> work.uni(() -> null).await().indefinitely())
                    .isInstanceOf(TaskRejectedException.class);
            assertThatThrownBy(() -> work.run(() -> {})).isInstanceOf(TaskRejectedException.class);
            assertThatThrownBy(() -> one.submit(() -> 1)).isInstanceOf(TaskRejectedException.class);
        }
    }

    @Test
    void cancellingASubscriptionInterruptsTheBody() throws InterruptedException {
        Gate gate = new Gate();
        Cancellable subscription = work.uni(() -> {
                    gate.run();
                    return null;
                })
                .subscribe()
                .with(item -> {});
        gate.awaitArrivals(1);

        subscription.cancel();

        gate.awaitInterrupt();
    }

    @Test
    void cancellingASubscriptionCancelsTheUniThatTheBodyReturned() throws Exception {
        CompletableFuture<Void> subscribed = new CompletableFuture<>();
        CompletableFuture<String> cancelled = new CompletableFuture<>();
        Cancellable subscription = work.uni(() -> Uni.createFrom()
                        .nothing()
                        .onSubscription()
                        .invoke(() -> subscribed.complete(null))
                        .onCancellation()
                        .invoke(() -> cancelled.complete("cancelled")))
                .subscribe()
                .with(item -> {});
        subscribed.get();

        subscription.cancel();

        assertThat(cancelled.get()).isEqualTo("cancelled");
    }

    @Test
    void nestedCallsDoNotDeadlockAPoolOfOne() {
        assertThat(joinNested(50).join()).isEqualTo(50);
        one.resize(new PoolLimits(1, 1, 1));
        assertThat(work.future(() -> completedFuture(
                                joinNested(1).thenApplyAsync(count -> count + 1).join()))
                        .join())
                .isEqualTo(2);
        one.resize(new PoolLimits(1, 1, 0));
        assertThat(work.future(() -> completedFuture(CompletableFuture.allOf(joinNested(1), joinNested(2))
                                .join()))
                        .join())
                .isNull();
        assertThat(work.future(() -> completedFuture(
                                work.uni(() -> Uni.createFrom().item(7)).await().indefinitely()))
                        .join())
                .isEqualTo(7);
    }

    @Test
    void callbacksThatWaitForTheirOwnPoolDoNotDeadlock() throws Exception {
        CompletableFuture<Integer> start = new CompletableFuture<>();
        CompletableFuture<Integer> result =
                work.future(() -> completedFuture(start.join())).thenApply(this::joinFromCallback);

        start.complete(5);

        assertThat(result.get(30, SECONDS)).isEqualTo(5);
    }

    private int joinFromCallback(int depth) {
        return depth == 0
                ? 0
                : work.future(() -> completedFuture(depth - 1))
                                .thenApply(this::joinFromCallback)
                                .join()
                        + 1;
    }

    @Test
    void aLoopOfStagesThatAllRunOnTheCallerNeedsNoDeepStack() throws Exception {
        assertThat(work.future(() -> loop(5_000)).get(60, SECONDS)).isEqualTo("done");
    }

    private CompletableFuture<String> loop(int left) {
        return left == 0 ? completedFuture("done") : work.future(() -> null).thenCompose(step -> loop(left - 1));
    }

    @Test
    void aCancelledTaskIsNotKeptByAStageThatItShared() {
        CompletableFuture<Object> shared = new CompletableFuture<>();
        Callable<CompletableFuture<Object>> argument = () -> shared;
        WeakReference<Object> reference = new WeakReference<>(argument);
        Future<Object> task = work.future(argument);
        argument = null;
        Applications.eventually(() -> assertThat(shared.getNumberOfDependents()).isEqualTo(1));

        task.cancel(false);

        assertCollected(reference);
        assertThat(shared).isNotDone();
    }

    private static void assertCollected(WeakReference<?> reference) {
        Applications.eventually(() -> {
            System.gc();
            assertThat(reference.get()).isNull();
        });
    }

    private CompletableFuture<Integer> joinNested(int depth) {
        return work.future(
                () -> completedFuture(depth == 0 ? 0 : joinNested(depth - 1).join() + 1));
    }

    @Test
    void thousandsOfNestedStagesComplete() throws Exception {
        assertThat(composeNested(10_000).get(60, SECONDS)).isEqualTo(10_000);
    }

    private CompletableFuture<Integer> composeNested(int depth) {
        return work.future(
                () -> depth == 0 ? completedFuture(0) : composeNested(depth - 1).thenApply(count -> count + 1));
    }

    @Test
    void aSettledFutureLetsGoOfItsArguments() {
        byte[] argument = new byte[1024];
        WeakReference<byte[]> reference = new WeakReference<>(argument);
        CompletableFuture<Integer> future = work.length(argument);
        CompletableFuture<Integer> stage = future.thenApplyAsync(holding(argument));
        argument = null;

        assertThat(stage.join()).isEqualTo(2048);
        assertCollected(reference);
        assertThat(List.of(future, stage)).allMatch(Future::isDone);
    }

    private static Function<Integer, Integer> holding(byte[] bytes) {
        return length -> length + bytes.length;
    }

    @Test
    void selfCallsAndStaticMethodsAreDispatched() {
        assertThat(work.callsItself().join()).startsWith("one-");
        assertThat(Work.statically().join()).startsWith("io-");
        Uni<String> uni = Work.staticUni();
        assertThat(List.of(uni.await().indefinitely(), uni.await().indefinitely()))
                .allMatch(name -> name.startsWith("io-"));
    }

    @Test
    void aClassCoversItsPublicBusinessMethods() {
        assertThat(whole.covered().join()).startsWith("expensive-");
        assertThat(whole.own().join()).startsWith("io-");
        assertThat(whole.helper()).isEqualTo(thread());
        assertThat(whole).hasToString("started on " + thread());
    }

    static String thread() {
        return Thread.currentThread().getName();
    }

    @ApplicationScoped
    static class Work {

        @Pooled("one")
        void run(Runnable body) {
            body.run();
        }

        @Pooled("one")
        <T> CompletableFuture<T> future(Callable<CompletableFuture<T>> body) {
            return sneak(body);
        }

        @Pooled("one")
        <T> CompletionStage<T> stage(Supplier<CompletionStage<T>> body) {
            return body.get();
        }

        @Pooled("one")
        <T> Future<T> plain(Supplier<Future<T>> body) {
            return body.get();
        }

        @Pooled("one")
        <T> Uni<T> uni(Supplier<Uni<T>> body) {
            return body.get();
        }

        @Pooled("one")
        CompletableFuture<Integer> length(byte[] bytes) {
            return completedFuture(bytes.length);
        }

        CompletableFuture<String> callsItself() {
            return future(() -> completedFuture(thread()));
        }

        @Pooled
        static CompletableFuture<String> statically() {
            return completedFuture(thread());
        }

        @Pooled
        static Uni<String> staticUni() {
            return Uni.createFrom().item(thread());
        }

        private static <T> T sneak(Callable<T> body) {
            try {
                return body.call();
            } catch (Exception e) {
                throw Failures.<RuntimeException>rethrow(e);
            }
        }
    }

    @ApplicationScoped
    @Pooled("expensive")
    static class WholeClass {

        private String startedOn;

        public void onStart(@Observes StartupEvent event) {
            startedOn = thread();
        }

        @jakarta.enterprise.inject.Produces
        public UUID produced() {
            return UUID.randomUUID();
        }

        public CompletableFuture<String> covered() {
            return completedFuture(thread());
        }

        @Pooled
        public CompletableFuture<String> own() {
            return completedFuture(thread());
        }

        String helper() {
            return thread();
        }

        @Override
        public String toString() {
            return "started on " + startedOn;
        }
    }
}
