package dev.pooled.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pool;
import dev.pooled.PoolAlert;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import dev.pooled.UnfinishedTask;
import dev.pooled.UnfinishedTasks;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What an operator can ask a pool. */
class InspectionTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
        quarkus.log.category."dev.pooled.runtime.report".level=OFF
        quarkus.pooled.monitor-interval=10ms
        quarkus.pooled.one.max-size=1
        quarkus.pooled.one.queue-capacity=30
        quarkus.pooled.one.rejection-policy=discard
        quarkus.pooled.one.retry.delay=1h
        quarkus.pooled.stuck.alert.hung-after=1ms
        """);

    @Singleton
    static class Work {

        final Queue<String> hung = new ConcurrentLinkedQueue<>();

        @Pooled("one")
        void run(Runnable body) {
            body.run();
        }

        @Pooled("one")
        CompletableFuture<String> run(String secret, CompletableFuture<String> stage) {
            return stage;
        }

        @Pooled(value = "one", attempts = 2)
        CompletableFuture<String> flaky() throws IOException {
            throw new IOException("down");
        }

        @Pooled("stuck")
        void hang(Runnable body) {
            body.run();
        }

        void alerted(@Observes PoolAlert alert) {
            if (alert.kind() == PoolAlert.Kind.HUNG) {
                hung.add(alert.message());
            }
        }
    }

    @Inject
    Work work;

    @PoolName("one")
    Pool pool;

    @Inject
    Pools pools;

    @AfterEach
    void settle() {
        MDC.clear();
        assertThat(pools.awaitIdle(Applications.PATIENCE)).isTrue();
    }

    @Test
    void unfinishedTasksComeWithTheirStateAttemptAndMdc() throws Exception {
        MDC.put("tenant", "acme");
        CompletableFuture<String> stage = work.run("secret", new CompletableFuture<>());
        CompletableFuture<String> retried = work.flaky();
        try (Gate gate = new Gate()) {
            work.run(gate);
            gate.awaitArrivals(1);
            for (int i = 0; i < 25; i++) {
                MDC.put("tenant", "number " + i);
                work.run(gate);
            }

            UnfinishedTasks listed = pool.unfinishedTasks(2);

            assertThat(listed.counts())
                    .containsEntry(UnfinishedTask.State.QUEUED, 25)
                    .containsEntry(UnfinishedTask.State.AWAITING_COMMIT, 0);
            assertThat(listed.oldest())
                    .map(task -> task.state() + " " + task.method() + " " + task.attempt() + " " + task.mdc() + " "
                            + (task.thread() != null))
                    .containsExactly(
                            "RUNNING Work#run(Runnable) 1 {tenant=acme} true",
                            "AWAITING_STAGE Work#run(String, CompletableFuture) 1 {tenant=acme} false",
                            "QUEUED Work#run(Runnable) 1 {tenant=number 0} false",
                            "QUEUED Work#run(Runnable) 1 {tenant=number 1} false",
                            "AWAITING_RETRY Work#flaky() 2 {tenant=acme} false");
            assertThat(listed.oldest().get(0).stack())
                    .anyMatch(frame -> frame.getClassName().equals(Gate.class.getName()));
            assertThat(listed.toString()).doesNotContain("secret");
            assertThat(pool.unfinishedTasks(0)).isEqualTo(new UnfinishedTasks(listed.counts(), List.of()));
            assertThat(pool.recentFailures())
                    .anyMatch(failure ->
                            failure.retried() && failure.lastMessage().equals("down"));
        } finally {
            stage.cancel(false);
            retried.cancel(false);
        }
    }

    @Test
    void failuresAndRefusalsAreCountedAndNotKeptAlive() throws InterruptedException {
        List<WeakReference<Throwable>> thrown = new CopyOnWriteArrayList<>();
        try (Gate gate = new Gate()) {
            work.run(gate);
            gate.awaitArrivals(1);
            IntStream.range(0, 35)
                    .forEach(i -> work.run(() -> {
                        RuntimeException failure = new IllegalStateException("number " + i);
                        thrown.add(new WeakReference<>(failure));
                        if (i < 5) {
                            throw failure;
                        }
                    }));
        }
        settle();

        assertThat(pool.recentFailures().subList(0, 2))
                .map(failure ->
                        failure.count() + " " + failure.method() + " " + failure.outcome() + " " + failure.cause())
                .containsExactly(
                        "5 Work#run(Runnable) FAILED java.lang.IllegalStateException",
                        "5 Work#run(Runnable) DISCARDED DISCARDED");
        assertThat(pool.recentFailures().get(0).lastMessage()).isEqualTo("number 4");
        Applications.eventually(() -> {
            System.gc();
            assertThat(thrown).allMatch(failure -> failure.get() == null);
        });
    }

    @Test
    void eachStuckTaskIsNamedOnceWithItsMdcAsText() {
        try (Gate gate = new Gate()) {
            MDC.put("tenant", "first\nforged");
            work.hang(gate);
            Applications.eventually(() -> assertThat(work.hung).hasSize(1));
            MDC.put("tenant", "second");
            work.hang(gate);
            Applications.eventually(() -> assertThat(work.hung).hasSize(2));

            assertThat(work.hung)
                    .satisfiesExactly(
                            message -> assertThat(message).contains("Work#hang(Runnable)", "{tenant=first?forged}"),
                            message -> assertThat(message)
                                    .contains("{tenant=second}")
                                    .doesNotContain("first"));
        }
    }
}
