package dev.pooled.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.UnfinishedTask;
import dev.pooled.runtime.scheduler.Activity;
import dev.pooled.runtime.scheduler.Internals;
import dev.pooled.runtime.scheduler.Pace;
import dev.pooled.runtime.scheduler.Scheduling;
import dev.pooled.runtime.scheduler.Task;
import dev.pooled.runtime.scheduler.TaskKey;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Traits;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a worker starts its next task before it delivers the last, and what happens if that delivery blocks after all. */
class PrefetchTest {

    @AutoClose
    final Rig rig = new Rig();

    private final CompletableFuture<Void> inCallback = new CompletableFuture<>();
    private final CompletableFuture<Void> callbackMayReturn = new CompletableFuture<>();
    private volatile Runnable body = () -> {};
    private volatile Runnable callback = callbackMayReturn::join;

    /** How many more times the task denies that it has a callback. */
    private final AtomicInteger unseenFor = new AtomicInteger(Integer.MAX_VALUE);

    @AfterEach
    void releaseCallback() {
        callbackMayReturn.complete(null);
    }

    /** Queues a task behind one with a callback, and returns when the pool's one worker is in that callback. */
    private TestTask behindCallback(TestTask next) {
        CompletableFuture<Void> queued = new CompletableFuture<>();
        TestTask first =
                new TestTask(Traits.RESULT, () -> {
                    queued.join();
                    body.run();
                    return null;
                }) {
                    @Override
                    public boolean hasCallbacks() {
                        return unseenFor.getAndDecrement() <= 0;
                    }

                    @Override
                    public void deliver(Outcome outcome, Object result, boolean borrowedThread) {
                        inCallback.complete(null);
                        callback.run();
                    }
                };
        rig.submit(first).awaitStart();
        rig.submit(next);
        queued.complete(null);
        inCallback.join();
        return next;
    }

    private static TestTask brief() {
        return new TestTask(Traits.RESULT, () -> 1);
    }

    private String stateOf(Task task) {
        return rig.engine.update(rules -> Internals.stateOf(task));
    }

    @Test
    void theNextTaskStartsInTheStepThatFinishesABriefOne() {
        rig.start(1, 1, 1);
        TestTask next = behindCallback(brief());
        assertThat(stateOf(next)).isEqualTo("RUNNING");

        callbackMayReturn.complete(null);

        assertThat(next.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(rig.threads).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "known callback",
                "callback during the step",
                "failure",
                "slow body",
                "rate",
                "run-timeout",
                "queue-timeout",
                "subtask",
                "shared key"
            })
    void itIsLeftForAnyWorkerAfter(String reason) {
        TestTask next = brief();
        switch (reason) {
            case "known callback" -> unseenFor.set(0);
            case "callback during the step" -> unseenFor.set(1);
            case "failure" -> body = () -> Integer.parseInt("none");
            case "slow body" -> body = () -> rig.host.skip(Pace.BRIEF_NANOS);
            case "rate" -> body = () -> rig.engine.setRates(new Scheduling.Rates(0, 1));
            case "run-timeout" -> rig.runTimeout = 1;
            case "queue-timeout" -> rig.queueTimeout = 1;
            case "subtask" -> next = new TestTask(Traits.ITEM, () -> 1);
            default -> {
                rig.scheduling = new Scheduling(2, null, Scheduling.Rates.NONE, false, 1, 1);
                next = new TestTask(Traits.RESULT, TaskOptions.DEFAULT.withKey(TaskKey.of("a")), () -> 1);
            }
        }
        rig.start(1, 1, 1);

        assertThat(stateOf(behindCallback(next))).isEqualTo("READY");
    }

    @Test
    void anotherThreadRunsItIfTheCallbackBlocks() {
        rig.start(1, 1, 1);
        TestTask next = behindCallback(brief());

        rig.host.advance(3 * Engine.CHECK_NANOS);

        assertThat(next.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(next.awaitStart()).isNotSameAs(rig.threads.get(0));
        assertThat(rig.engine.snapshot().retries()).isZero();
    }

    @Test
    void theCallbackCanWaitForIt() {
        rig.start(1, 1, 1);
        TestTask next = brief();
        CompletableFuture<Boolean> help = new CompletableFuture<>();
        callback = () -> help.complete(rig.engine.help(next));

        behindCallback(next);

        assertThat(help.join()).isTrue();
        assertThat(next.outcome()).isEqualTo(Outcome.SUCCEEDED);
    }

    @Test
    void aBodyThatTheCallbackRunsCountsAgainstTheMaximum() {
        rig.start(1, 1, 1);
        TestTask nested = rig.blocker(Traits.RESULT);
        callback = () -> rig.submit(nested);
        TestTask next = behindCallback(brief());
        nested.awaitStart();

        rig.host.advance(10 * Engine.CHECK_NANOS);

        assertThat(rig.threads).hasSize(1);
        nested.finish();
        assertThat(next.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
    }

    @Test
    void oneThatIsAbandonedHasNotStarted() {
        rig.start(1, 1, 1);
        behindCallback(brief());

        assertThat(rig.engine.stop()).extracting(TaskInfo::started).containsExactly(false);
    }

    @Test
    void aRunThatAnErrorHasLeftWithNoOwnerIsRecovered() {
        rig.start(1, 1, 1);
        TestTask next = behindCallback(brief());
        rig.engine.change(rules -> Internals.disown(next));
        rig.expectsFaults = true;
        rig.engine.fault = new StackOverflowError();

        rig.host.advance(Engine.CHECK_NANOS);
        callbackMayReturn.complete(null);

        assertThat(next.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
    }

    @Test
    void oneThatIsCancelledGivesUpItsSlot() {
        rig.start(1, 1, 1);
        TestTask next = behindCallback(brief());

        rig.engine.cancel(next, true);
        rig.host.advance(Engine.CHECK_NANOS);

        assertThat(rig.engine.snapshot().active()).isZero();
        callbackMayReturn.complete(null);
        rig.awaitIdle();
        assertThat(next.began).isNotDone();
    }

    @Test
    void aTaskThatHasBeenDeliveredIsNotListedWhileTheNextRuns() {
        rig.start(1, 1, 1);
        callback = () -> {};

        behindCallback(rig.blocker(Traits.RESULT)).awaitStart();

        assertThat(rig.engine.activities()).extracting(Activity::state).containsExactly(UnfinishedTask.State.RUNNING);
    }

    @Test
    void theChecksEndWhileTheNextRuns() {
        rig.start(1, 1, 1);
        callback = () -> {};
        behindCallback(rig.blocker(Traits.RESULT)).awaitStart();

        rig.host.advance(Engine.CHECK_NANOS);

        assertThat(rig.host.hasAlarmSet()).isFalse();
    }
}
