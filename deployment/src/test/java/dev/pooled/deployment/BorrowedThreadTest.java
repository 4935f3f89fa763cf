package dev.pooled.deployment;

import static dev.pooled.deployment.Applications.PATIENCE;
import static dev.pooled.deployment.Applications.eventually;
import static dev.pooled.deployment.Applications.failureOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.pooled.Pool;
import dev.pooled.PoolKey;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import dev.pooled.TaskDecorator;
import dev.pooled.TaskPriority;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A thread that runs a task or delivers an outcome in the middle of other work. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BorrowedThreadTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
            quarkus.pooled.one.max-size=1
            quarkus.pooled.one.queue-capacity=10
            """);

    @Inject
    Work work;

    @PoolName("one")
    Pool pool;

    @AfterEach
    void settle() {
        MDC.clear();
        Tenants.CURRENT.remove();
        assertThat(pool.awaitIdle(PATIENCE)).isTrue();
    }

    private static void become(String user) {
        MDC.put("user", user);
        Tenants.CURRENT.set(user);
    }

    private static String whoAmI() {
        return MDC.get("user") + " of " + Tenants.CURRENT.get();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whoeverCompletesOrCancelsAStageLendsNothingToItsCallbacks(boolean cancels) {
        CompletableFuture<Object> stage = pool.newIncompleteFuture().thenApply(value -> value);
        CompletableFuture<String> plain =
                CompletableFuture.allOf(stage).handle((none, failure) -> "user " + MDC.get("user"));
        become("alice");

        assertThat(cancels ? stage.cancel(true) : stage.complete(1)).isTrue();

        assertThat(List.of(plain.join(), whoAmI())).containsExactly("user null", "alice of alice");
    }

    @Test
    void aJoinLendsNothingToTheCallbacksOfTheTaskThatItRuns() {
        CompletableFuture<String> plain;
        CompletableFuture<String> operator;
        CompletableFuture<String> afterwards;
        try (Gate gate = new Gate()) {
            become("alice");
            afterwards = pool.supplyAsync(() -> {
                gate.run();
                work.stage("key", () -> null).join();
                return whoAmI();
            });
            become("bob");
            plain = CompletableFuture.allOf(work.stage("key", () -> null))
                    .thenCompose(none -> pool.supplyAsync(BorrowedThreadTest::whoAmI));
            operator = work.uni("key").map(item -> whoAmI()).subscribeAsCompletionStage();
        }

        assertThat(List.of(plain.join(), operator.join())).containsExactly("null of null", "bob of null");
        assertThat(afterwards.join()).isEqualTo("alice of alice");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aThreadThatEndsAnothersTaskLendsItsCallbacksNothing(boolean cancels) {
        CompletableFuture<Object> answer = new CompletableFuture<>();
        CompletableFuture<Object> bobs = work.stage("key", () -> answer);
        CompletableFuture<String> seen = CompletableFuture.allOf(bobs).handle((none, failure) -> {
            String user = MDC.get("user");
            MDC.put("user", "bob");
            return user;
        });
        eventually(() -> assertThat(answer.getNumberOfDependents()).isOne());

        MDC.put("user", "alice");
        assertThat(cancels ? bobs.cancel(false) : answer.complete(1)).isTrue();

        assertThat(seen.join()).isNull();
        assertThat(MDC.get("user")).isEqualTo("alice");
    }

    @Test
    void aTaskThatRunsOnItsCallerDoesNotHoldThatCallersKey() {
        CompletableFuture<CompletableFuture<String>> outer =
                work.stage("key", () -> pool.supplyAsync(() -> work.stage("key", () -> completedFuture("ran"))));

        assertThat(outer.join().join()).isEqualTo("ran");
    }

    @Test
    void butItIsToldIfItWaitsForThatKey() {
        CompletableFuture<Object> outer = work.stage(
                "key",
                () -> pool.supplyAsync(() -> work.stage("key", () -> null).join()));

        assertThat(failureOf(outer))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("holds the same key");
    }

    @Test
    void aUnisSubscriberGoesOnWithItsOwnMdc() {
        become("alice");
        Uni<Integer> call = work.unkeyed();
        become("bob");

        assertThat(call.map(item -> MDC.get("user")).await().indefinitely()).isEqualTo("bob");
    }

    @Test
    void theCallbackOfAVoidTaskMayCallItsKey() {
        CompletableFuture<CompletableFuture<String>> stage = new CompletableFuture<>();

        work.run(
                "key",
                () -> stage.complete(
                        pool.completedFuture(1).thenCompose(one -> work.stage("key", () -> completedFuture("ran")))));

        assertThat(stage.join().join()).isEqualTo("ran");
    }

    @Test
    void butAVoidTaskIsToldIfItJoinsThatCallback() {
        CompletableFuture<Throwable> failure = new CompletableFuture<>();

        work.run(
                "key",
                () -> failure.complete(catchThrowable(() -> pool.completedFuture(1)
                        .thenCompose(one -> work.stage("key", () -> completedFuture("ran")))
                        .join())));

        assertThat(failure.join()).hasMessageContaining("holds the same key");
    }

    @Test
    void anothersStageDoesNotHoldTheKeyOfTheTaskThatSetsItOff() {
        CompletableFuture<Integer> signal = pool.newIncompleteFuture();
        CompletableFuture<String> stage = signal.thenCompose(none -> work.stage("key", () -> completedFuture("ran")));

        work.stage("key", () -> completedFuture(signal.complete(1)));

        assertThat(stage.join()).isEqualTo("ran");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLoopOfSubscriptionsTakesItsTurnsAndKeepsItsStackFlat(boolean beginsInATask) {
        AtomicInteger steps = new AtomicInteger();
        AtomicBoolean otherRan = new AtomicBoolean();
        Supplier<CompletableFuture<Object>> stream = () ->
                loop(() -> steps.incrementAndGet() > 5_000 && otherRan.get()).subscribeAsCompletionStage();
        CompletableFuture<Object> end = beginsInATask ? work.stage("key", stream) : stream.get();

        pool.withPriority(TaskPriority.HIGH).execute(() -> otherRan.set(true));

        assertThat(end.join()).isEqualTo("ended");
    }

    private Uni<Object> loop(BooleanSupplier isOver) {
        return Uni.createFrom().emitter(end -> step(isOver, () -> end.complete("ended")));
    }

    private void step(BooleanSupplier isOver, Runnable atEnd) {
        work.unkeyed().subscribe().with(item -> {
            if (isOver.getAsBoolean()) {
                atEnd.run();
            } else {
                step(isOver, atEnd);
            }
        });
    }

    @Singleton
    static class Work {
        @Pooled("one")
        <T> CompletableFuture<T> stage(@PoolKey Object key, Supplier<CompletableFuture<T>> body) {
            return body.get();
        }

        @Pooled("one")
        void run(@PoolKey Object key, Runnable body) {
            body.run();
        }

        @Pooled("one")
        Uni<Integer> uni(@PoolKey Object key) {
            return Uni.createFrom().item(1);
        }

        @Pooled("one")
        Uni<Integer> unkeyed() {
            return Uni.createFrom().item(1);
        }
    }

    @Singleton
    static class Tenants implements TaskDecorator {
        static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

        @Override
        public Runnable decorate(Runnable task) {
            String tenant = CURRENT.get();
            return () -> {
                String earlier = CURRENT.get();
                CURRENT.set(tenant);
                try {
                    task.run();
                } finally {
                    CURRENT.set(earlier);
                }
            };
        }
    }
}
