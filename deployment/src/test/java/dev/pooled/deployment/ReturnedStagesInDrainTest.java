package dev.pooled.deployment;

import static dev.pooled.deployment.Applications.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.pooled.Pool;
import dev.pooled.PoolDraining;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import dev.pooled.TaskRejectedException;
import dev.pooled.UnfinishedTask;
import dev.pooled.runtime.pool.PoolRegistry;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The callback of a plain future has no origin, though a task that the drain has to finish may be waiting for it. */
class ReturnedStagesInDrainTest {

    private static final int TASKS = 50;

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("quarkus.pooled.saves.max-size=1");

    @Inject
    PoolRegistry registry;

    @Inject
    Work work;

    @Test
    void tasksAwaitTheirStagesAtShutdown() {
        IntStream.range(0, TASKS).forEach(i -> work.fetch());
        eventually(() -> assertThat(work.pool().unfinishedTasks(0).counts())
                .containsEntry(UnfinishedTask.State.AWAITING_STAGE, TASKS));

        registry.stop();

        assertThat(work.saved).hasValue(TASKS);
        assertThat(work.refused).isCompletedWithValue(true);
    }

    @Singleton
    static class Work {
        private final CompletableFuture<Void> answer = new CompletableFuture<>();
        private final AtomicInteger saved = new AtomicInteger();
        private final CompletableFuture<Boolean> refused = new CompletableFuture<>();

        @Inject
        Pools pools;

        Pool pool() {
            return pools.get("common");
        }

        @Pooled
        CompletableFuture<Void> fetch() {
            return answer.thenRun(this::save);
        }

        @Pooled("saves")
        void save() {
            saved.incrementAndGet();
        }

        void onDraining(@Observes PoolDraining event) {
            if (event.pool().equals("saves")) {
                pools.get("saves").execute(refused::join);
                new Thread(this::answerInDrain).start();
            }
        }

        private void answerInDrain() {
            eventually(() -> assertThat(pools.all()).allMatch(Pool::isShutdown));
            answer.complete(null);
            refused.complete(catchThrowable(this::save) instanceof TaskRejectedException);
        }
    }
}
