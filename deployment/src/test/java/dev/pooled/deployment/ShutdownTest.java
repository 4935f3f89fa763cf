package dev.pooled.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.pooled.PoolDraining;
import dev.pooled.PoolStopped;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import dev.pooled.TaskRejectedException;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.eclipse.microprofile.context.ManagedExecutor;
import org.jboss.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The application tells its story in the log, and leaves it in a system property, which outlives it. */
class ShutdownTest {

    private static final String STORY = "dev.pooled.test.story";
    private static final Logger LOG = Logger.getLogger("dev.pooled.story");

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
                    # What YAML makes of "off".
                    quarkus.pooled.audit=false
                    quarkus.pooled.slow.max-size=1
                    quarkus.pooled.hasty.max-size=1
                    quarkus.pooled.hasty.shutdown.wait-for-tasks=false
                    """)
            .setAfterUndeployListener(
                    () -> assertThat(System.clearProperty(ShutdownTest.STORY).lines())
                            .containsSubsequence(
                                    "the application's observer",
                                    "slow is draining",
                                    "Pool hasty abandoned 3 unfinished tasks at shutdown: 1 of ShutdownTest#lambda, 2 of Work#stubborn. "
                                            + "Raise quarkus.pooled.hasty.shutdown.timeout, make them durable, or save them on PoolStopped.",
                                    "hasty stopped with [[running] true, [queued] false, [] false]",
                                    "an outsider is refused: SHUTDOWN",
                                    "the stage of an abandoned task failed",
                                    "follow-up 1 ran",
                                    "slow stopped with []",
                                    "beans are destroyed")
                            .containsSubsequence("follow-up 2 ran", "beans are destroyed")
                            .containsSubsequence("the follow-up of a returned stage ran", "beans are destroyed"));

    @Inject
    Work work;

    @Test
    void drainsSideBySideEvenIfAnEarlierObserverThrows() throws InterruptedException {
        work.stubborn("running");
        work.stubbornStarted.await();
        work.stubborn("queued");
        work.abandonedStage = work.pools.get("hasty").completedFuture(1).thenRunAsync(() -> {});
        work.finishDuringDrain(1);
        work.finishDuringDrain(2);
        work.returnStage();

        assertThat(work.pools.get("slow").stats().queued()).isEqualTo(2);
    }

    @Singleton
    static class Work {

        final CountDownLatch stubbornStarted = new CountDownLatch(1);
        final CompletableFuture<Void> hastyStopped = new CompletableFuture<>();
        final CompletableFuture<Void> destroyed = new CompletableFuture<>();
        final LogLines log = new LogLines();
        CompletableFuture<Void> abandonedStage;

        @Inject
        Pools pools;

        @Inject
        ManagedExecutor quarkusExecutor;

        @Pooled("hasty")
        void stubborn(String name) {
            stubbornStarted.countDown();
            destroyed.join();
        }

        @Pooled("slow")
        void finishDuringDrain(int number) {
            hastyStopped.join();
            // From another thread, but in this task's request scope.
            quarkusExecutor.runAsync(() -> followUp("follow-up " + number)).join();
        }

        @Pooled("slow")
        CompletableFuture<Void> returnStage() {
            CompletableFuture<Void> reply = new CompletableFuture<>();
            CompletableFuture<Void> stage =
                    pools.get("slow").copy(reply).thenRunAsync(() -> followUp("the follow-up of a returned stage"));
            CompletableFuture.runAsync(() -> reply.complete(null));
            return stage;
        }

        @Pooled
        void followUp(String name) {
            LOG.info(name + " ran");
        }

        void onShutdown(@Observes ShutdownEvent event) {
            LOG.info("the application's observer");
            throw new IllegalStateException("a broken observer");
        }

        void onDraining(@Observes PoolDraining event) {
            LOG.info(event.pool() + " is draining");
        }

        void onStopped(@Observes PoolStopped event) {
            LOG.info(event.pool() + " stopped with "
                    + event.abandoned().stream()
                            .map(task -> task.arguments() + " " + task.started())
                            .toList());
            if (event.pool().equals("hasty")) {
                LOG.info("an outsider is refused: "
                        + ((TaskRejectedException) catchThrowable(() -> followUp("an outsider"))).reason());
                if (Applications.failureOf(abandonedStage) instanceof TaskRejectedException) {
                    LOG.info("the stage of an abandoned task failed");
                }
                hastyStopped.complete(null);
            }
        }

        @PreDestroy
        void destroy() {
            LOG.info("beans are destroyed");
            log.close();
            System.setProperty(STORY, String.join("\n", log.lines()));
            destroyed.complete(null);
        }
    }
}
