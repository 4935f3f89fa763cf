package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.base.Bounds;
import dev.pooled.runtime.scheduler.Task;
import dev.pooled.runtime.scheduler.Traits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Whatever can pile up beside the queue has a limit, and a refusal that names it. */
class BoundsTest {

    @AutoClose
    final Rig rig = new Rig();

    @Test
    void callsThatOverflowInATransactionWaitForRoomUpToALimit() {
        rig.policy = RejectionPolicy.CALLER_RUNS;
        rig.start(1, 1, 0);
        TestTask first = rig.block();
        List<Probe> waiting = offer(Bounds.DEFERRED_TASKS, () -> new Probe(Traits.VOID, true), rig.engine::submit);

        assertRefused(new Probe(Traits.VOID, true), rig.engine::submit, "10000 calls from transactions");

        first.finish();
        rig.awaitIdle();
        assertThat(waiting).allMatch(task -> task.runs == 1);
    }

    @Test
    void callsThatWaitForACommitHaveALimit() {
        rig.start(1, 1, 0);
        List<Probe> held = offer(Bounds.HELD_TASKS, Probe::new, rig.engine::hold);

        assertRefused(new Probe(), rig.engine::hold, "100000 afterCommit calls");

        rig.engine.cancel(held.get(0), false);
        assertThat(rig.engine.hold(new Probe())).isTrue();
    }

    @Test
    void unfinishedStagesHaveALimitThatStillLetsPlainStagesIn() {
        rig.maxPendingStages = 2;
        rig.start(2, 2, 0);
        TestStage stage = new TestStage();
        TestTask first = rig.run(() -> stage);
        rig.run(TestStage::new);
        Rig.eventually(() -> assertThat(rig.engine.snapshot().pendingStages()).isEqualTo(2));

        assertRefused(new Probe(), rig.engine::submit, "quarkus.pooled.test.max-pending-stages");
        assertThat(rig.submit(new TestTask(Traits.STAGE, () -> 1)).awaitOutcome())
                .isEqualTo(Outcome.SUCCEEDED);

        stage.end.complete(1);
        assertThat(first.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(stage.closed).isTrue();
        assertThat(rig.run(() -> 1).awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
    }

    @Test
    void callersAreRefusedWhileTooManyCallbacksWait() {
        List<Runnable> callbacks = new ArrayList<>();
        rig.callbackThreads = callbacks::add;
        rig.queueTimeout = 1;
        rig.start(1, 1, Bounds.WAITING_DELIVERIES);
        rig.block();
        offer(Bounds.WAITING_DELIVERIES, Probe::new, rig.engine::submit);
        rig.host.advance(1);

        assertRefused(new Probe(), rig.engine::submit, "10000 ended tasks whose callbacks have not run");

        callbacks.forEach(Runnable::run);
        rig.callbackThreads = Runnable::run;
        assertThat(rig.engine.submit(new Probe())).isTrue();
    }

    @Test
    void threadsThatAreStuckInCallbacksHaveALimit() {
        rig.threadPerTask = true;
        rig.start(4, 4, 100);
        CompletableFuture<Void> release = new CompletableFuture<>();
        for (int i = 0; i < 100; i++) {
            TestTask task = new TestTask(Traits.RESULT, () -> 1);
            task.settled.thenRun(release::join);
            rig.submit(task);
        }

        Rig.eventually(() -> {
            rig.host.advance(SECONDS.toNanos(1));
            assertThat(release.getNumberOfDependents()).isEqualTo(8);
        });
        rig.host.advance(SECONDS.toNanos(1));
        assertThat(rig.threads).hasSize(8);

        release.complete(null);
        rig.awaitIdle();
    }

    private static List<Probe> offer(int count, Supplier<Probe> tasks, Predicate<Task> entry) {
        List<Probe> accepted = Stream.generate(tasks).limit(count).filter(entry).toList();
        assertThat(accepted.size()).isEqualTo(count);
        return accepted;
    }

    private void assertRefused(Task task, Predicate<Task> entry, String cause) {
        assertThat(entry.test(task)).isFalse();
        assertThat((Throwable) rig.engine.resultOf(task))
                .isInstanceOf(TaskRejectedException.class)
                .hasMessageContaining(cause);
    }
}
