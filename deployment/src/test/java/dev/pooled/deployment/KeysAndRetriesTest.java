package dev.pooled.deployment;

import static dev.pooled.deployment.Applications.PATIENCE;
import static dev.pooled.deployment.Applications.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.PoolExecutor;
import dev.pooled.PoolKey;
import dev.pooled.PoolName;
import dev.pooled.PoolStats;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import dev.pooled.TaskFailed;
import dev.pooled.TaskPriority;
import dev.pooled.runtime.base.Failures;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeysAndRetriesTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
            quarkus.pooled.common.retry.delay=1ms
            quarkus.pooled.one.max-size=1
            quarkus.pooled.one.queue-capacity=4
            quarkus.pooled.one.retry.delay=1ms
            """);

    @Inject
    Work work;

    @Inject
    Pools pools;

    @PoolName("common")
    Pool pool;

    @PoolName("one")
    PoolExecutor one;

    private final List<Object> ran = new CopyOnWriteArrayList<>();

    @BeforeEach
    void forget() {
        ran.clear();
        work.failures.clear();
    }

    @AfterEach
    void settle() {
        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
    }

    private Future<?> call(int route, Object key, Runnable body) {
        return switch (route % 6) {
            case 0 -> work.stage(key, body);
            case 1 -> work.uni(body, key).subscribeAsCompletionStage();
            case 2 -> pool.withKey(key).submit(body);
            case 3 ->
                pool.completedFuture(1)
                        .thenRunAsync(body, pool.withPriority(TaskPriority.HIGH).withKey(key));
            case 4 -> {
                pool.withKey(key).execute(body);
                yield null;
            }
            default -> {
                work.run(key, body);
                yield null;
            }
        };
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = "key")
    void aKeysTasksRunInOrderByEveryRouteThoughTheyOverflow(String key) {
        IntStream.range(0, 600).forEach(i -> call(i, key, () -> ran.add(i)));

        settle();
        assertThat(ran).isEqualTo(IntStream.range(0, 600).boxed().toList());
    }

    @Test
    void aKeyStaysTakenUntilAReturnedStageEndsOrACancelledBodyReturns() throws Exception {
        CompletableFuture<Void> stage = new CompletableFuture<>();
        CompletableFuture<Void> stubborn = new CompletableFuture<>();
        CountDownLatch started = new CountDownLatch(1);
        work.returning("key", stage);
        Future<?> second = work.stage("key", () -> {
            started.countDown();
            stubborn.join();
        });
        Future<?> third = work.stage("key", () -> {});
        Applications.eventually(() -> assertThat(stage.getNumberOfDependents()).isOne());
        assertThat(pool.stats().queued()).isEqualTo(2);

        stage.complete(null);
        started.await();
        second.cancel(true);
        assertThat(pool.stats().queued()).isOne();

        stubborn.complete(null);
        assertThat(third).succeedsWithin(PATIENCE);
    }

    @Test
    void askingForAResultUnderOnesOwnKeyFailsAtOnceButAVoidCallOrALaterStageDoesNot() {
        long rejected = pool.stats().count(Outcome.REJECTED);
        CompletableFuture<Void> attached = new CompletableFuture<>();

        Future<?> later = work.stage("key", () -> {
                    ran.add(failureOf(work.stage("key", () -> {})).getClass());
                    work.run("key", () -> ran.add("void"));
                    attached.join();
                })
                .thenCompose(done -> work.stage("key", () -> ran.add("later")));
        attached.complete(null);

        assertThat(later).succeedsWithin(PATIENCE);
        assertThat(ran).containsExactly(IllegalStateException.class, "void", "later");
        assertThat(pool.stats().count(Outcome.REJECTED)).isEqualTo(rejected + 1);
    }

    @Test
    void theOnlyWorkerRunsWhatItWaitsForInItsTurnAndThroughRetries() {
        Future<?> outer = one.submit(() -> {
            one.withKey("key").execute(() -> ran.add("first"));
            work.onOne("key", failing(2, new IllegalStateException())).join();
        });

        assertThat(outer).succeedsWithin(PATIENCE);
        assertThat(ran).containsExactly("first", "attempt", "attempt", "attempt");
    }

    private Runnable failing(int times, Throwable failure) {
        AtomicInteger left = new AtomicInteger(times);
        return () -> {
            ran.add("attempt");
            if (left.getAndDecrement() > 0) {
                throw Failures.<RuntimeException>rethrow(failure);
            }
        };
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 5})
    void aTaskHasOneOutcomeAndOneEventHoweverManyAttempts(int route) {
        PoolStats before = pool.stats();
        Exception failure = new IOException();

        call(route, "succeeds", failing(2, failure));
        call(route, "fails", failing(3, failure));

        settle();
        assertThat(ran).hasSize(6);
        assertThat(work.failures)
                .singleElement()
                .extracting(TaskFailed::failure)
                .isSameAs(failure);
        assertThat(pool.stats().retries()).isEqualTo(before.retries() + 4);
        assertThat(pool.stats().submitted()).isEqualTo(before.submitted() + 2);
    }

    @Test
    void someFailuresAreNotRetried() {
        List<Throwable> failures = List.of(
                new AssertionError(),
                new CancellationException(),
                new SecurityException(),
                new jakarta.validation.ConstraintViolationException(Set.of()),
                new NumberFormatException(),
                new CompletionException(new NumberFormatException()));

        failures.forEach(failure -> work.run("key", failing(1, failure)));

        settle();
        assertThat(ran).hasSameSizeAs(failures);
    }

    @Test
    void aPausedPoolQueuesAndThenStartsByPriority() {
        Pool paused = pools.get("one");
        paused.pause();
        one.withPriority(TaskPriority.LOW).execute(() -> ran.add("low"));
        one.execute(() -> ran.add("normal"));
        work.urgent(() -> ran.add("high"));
        assertThat(paused.isPaused()).isTrue();
        assertThat(paused.stats().queued()).isEqualTo(3);

        paused.resume();

        settle();
        assertThat(ran).containsExactly("high", "normal", "low");
    }

    @Test
    void anArrayIsNoKey() {
        assertThatThrownBy(() -> pool.withKey(new int[0])).hasMessageContaining("Use a List");
    }

    @Singleton
    @Pooled(attempts = 3, abortOn = IllegalArgumentException.class)
    static class Work {

        final List<TaskFailed> failures = new CopyOnWriteArrayList<>();

        public void run(@PoolKey Object key, Runnable body) {
            body.run();
        }

        public CompletableFuture<Void> stage(@PoolKey Object key, Runnable body) {
            body.run();
            return null;
        }

        public Uni<Void> uni(Runnable body, @PoolKey Object key) {
            return Uni.createFrom().voidItem().invoke(body);
        }

        public CompletableFuture<Void> returning(@PoolKey Object key, CompletableFuture<Void> stage) {
            return stage;
        }

        @Pooled(value = "one", attempts = 3)
        CompletableFuture<Void> onOne(@PoolKey Object key, Runnable body) {
            body.run();
            return null;
        }

        @Pooled(value = "one", priority = TaskPriority.HIGH)
        void urgent(Runnable body) {
            body.run();
        }

        void observe(@Observes TaskFailed failed) {
            failures.add(failed);
        }
    }
}
