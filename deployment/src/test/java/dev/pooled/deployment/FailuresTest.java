package dev.pooled.deployment;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pool;
import dev.pooled.PoolAlert;
import dev.pooled.PoolName;
import dev.pooled.PoolStats;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskFailed;
import dev.pooled.TaskInfo;
import dev.pooled.TaskRejectedException;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FailuresTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
            quarkus.pooled.monitor-interval=100ms
            quarkus.pooled.timed.max-size=1
            quarkus.pooled.timed.run-timeout=100ms
            quarkus.pooled.queued.max-size=1
            quarkus.pooled.queued.queue-timeout=100ms
            quarkus.pooled.custom.max-size=1
            quarkus.pooled.custom.queue-capacity=0
            quarkus.pooled.custom.rejection-policy=custom
            """);

    LogLines log;

    @Inject
    Work work;

    @Inject
    Listener listener;

    @Inject
    Pools pools;

    @BeforeEach
    void forget() {
        assertThat(pools.awaitIdle(Applications.PATIENCE)).isTrue();
        listener.failures.clear();
        log = new LogLines();
    }

    @AfterEach
    void stopListening() {
        log.close();
    }

    @Test
    void aVoidMethodsFailureIsLoggedOnceWithoutItsArguments() {
        work.fail("secret", null);
        assertThat(pools.awaitIdle(Applications.PATIENCE)).isTrue();

        assertThat(failureLines()).containsExactly("Work#fail on pool common failed");
        assertThat(listener.failures).singleElement().satisfies(event -> {
            assertThat(event.task()).isEqualTo("Work#fail");
            assertThat(event.arguments()).containsExactly("secret", null);
            assertThat(event.failure()).hasMessage("broken");
        });
    }

    @Test
    void onlyAFutureThatNobodyReadsIsLogged() {
        Pool io = pools.get("io");
        CompletableFuture<Void> go = new CompletableFuture<>();
        Supplier<Integer> failing = () -> Integer.valueOf(go.join() + "?");
        CompletableFuture<?> chained = io.supplyAsync(failing).exceptionally(failure -> 0);
        CompletableFuture<?> awaited =
                CompletableFuture.allOf(io.supplyAsync(failing)).exceptionally(failure -> null);
        go.complete(null);
        CompletableFuture.allOf(chained, awaited).join();

        work.failLater();
        pools.get("cpu").completedFuture("?").thenApplyAsync(Integer::valueOf);

        Applications.eventually(() -> assertThat(failureLines())
                .containsExactlyInAnyOrder(
                        "Work#failLater on pool common failed, and nothing has read its future",
                        "FailuresTest#lambda on pool cpu failed, and nothing has read its future"));
        assertThat(listener.failures).hasSize(4);
    }

    @Test
    void aFailureThatComesAfterItsFutureWasCompletedIsLogged() {
        CompletableFuture<Void> began = new CompletableFuture<>();
        CompletableFuture<Void> go = new CompletableFuture<>();
        CompletableFuture<Long> call = pools.get("expensive").supplyAsync(() -> {
            began.complete(null);
            return Long.valueOf(go.join() + "?");
        });
        began.join();
        call.orTimeout(1, TimeUnit.MILLISECONDS).exceptionally(timeout -> 0L).join();

        go.complete(null);

        Applications.eventually(() -> assertThat(failureLines())
                .containsExactly("FailuresTest#lambda on pool expensive failed, and nothing has read its future"));
    }

    @Test
    void aTimeoutInterruptsTheTaskAndFiresTheEvent() {
        Gate gate = new Gate();

        Throwable failure = pools.get("timed")
                .runAsync(gate)
                .handle((done, thrown) -> thrown)
                .join();

        assertThat(failure)
                .isInstanceOf(TimeoutException.class)
                .hasMessageContaining("quarkus.pooled.timed.run-timeout");
        assertThat(pools.awaitIdle(Applications.PATIENCE))
                .as("the body was interrupted")
                .isTrue();
        assertThat(listener.failures).extracting(TaskFailed::failure).containsExactly(failure);
    }

    @Test
    void aSlowCallbackDelaysNoOtherDeadline() {
        Pool pool = pools.get("queued");
        try (Gate gate = new Gate()) {
            pool.execute(gate);
            Thread test = Thread.currentThread();
            pool.runAsync(() -> {}).whenComplete((done, failure) -> {
                if (Thread.currentThread() != test) {
                    gate.run();
                }
            });
            Throwable failure =
                    pool.runAsync(() -> {}).handle((done, thrown) -> thrown).join();

            assertThat(((TaskRejectedException) failure).reason()).isEqualTo(TaskRejectedException.Reason.EXPIRED);
        }
    }

    @Test
    void anObserverThatBlocksOrThrowsHarmsNeitherFutureNorPool() {
        Pool pool = pools.get("custom");
        try (Gate gate = new Gate()) {
            listener.reaction = () -> {
                gate.run();
                throw new IllegalStateException("broken observer");
            };
            assertThat(Applications.failureOf(
                            pool.supplyAsync(() -> Integer.valueOf("?")).copy()))
                    .isInstanceOf(NumberFormatException.class);
            assertThat(pool.supplyAsync(() -> Thread.currentThread().getName()).join())
                    .startsWith("custom-");
        } finally {
            listener.reaction = () -> {};
        }
        Applications.eventually(() -> assertThat(log.lines()).contains("An observer of TaskFailed failed"));
    }

    @Test
    void stagesThatOvertakeASlowObserverAreStillWaitedFor() throws InterruptedException {
        Pool io = pools.get("io");
        CompletableFuture<String> input = new CompletableFuture<>();
        try (Gate observer = new Gate();
                Gate stage = new Gate()) {
            listener.reaction = observer;
            io.supplyAsync(() -> Integer.valueOf(input.join())).whenComplete((value, failure) -> stage.run());
            input.complete("?");
            stage.awaitArrivals(1);
            observer.open();

            assertThat(io.awaitIdle(Duration.ofMillis(100))).isFalse();
        } finally {
            listener.reaction = () -> {};
        }
    }

    @Test
    void aHandlerSeesTheTaskAndChoosesThePolicy() {
        try (Gate gate = new Gate()) {
            pools.get("custom").execute(gate);

            assertThat(work.handled(RejectionPolicy.CALLER_RUNS))
                    .isCompletedWithValue(Thread.currentThread().getName());
            assertThat(Applications.failureOf(work.handled(RejectionPolicy.DISCARD)))
                    .hasMessageContaining("discarded");
            Applications.eventually(() -> assertThat(listener.alerts)
                    .anyMatch(alert -> alert.pool().equals("custom") && alert.kind() == PoolAlert.Kind.UTILIZATION));
        }
    }

    private List<String> failureLines() {
        return log.lines().stream().filter(line -> line.contains(" on pool ")).toList();
    }

    @Singleton
    static class Work {
        @Pooled
        void fail(String secret, Object nothing) {
            throw new IllegalStateException("broken");
        }

        @Pooled
        CompletableFuture<Void> failLater() {
            return CompletableFuture.failedFuture(new IOException());
        }

        @Pooled("custom")
        CompletableFuture<String> handled(RejectionPolicy wish) {
            return completedFuture(Thread.currentThread().getName());
        }
    }

    @Singleton
    @PoolName("custom")
    static class Wishes implements RejectionHandler {
        @Override
        public RejectionPolicy onRejection(TaskInfo task, PoolStats stats) {
            return (RejectionPolicy) task.arguments().get(0);
        }
    }

    @Singleton
    static class Listener {
        final List<TaskFailed> failures = new CopyOnWriteArrayList<>();
        final List<PoolAlert> alerts = new CopyOnWriteArrayList<>();
        volatile Runnable reaction = () -> {};

        void failed(@Observes TaskFailed event) {
            Runnable now = reaction;
            failures.add(event);
            now.run();
        }

        void alerted(@Observes PoolAlert alert) {
            alerts.add(alert);
        }
    }
}
