package dev.pooled.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.UnfinishedTask;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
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
    private volatile boolean callbackIsKnown;

    @AfterEach
    void releaseCallback() {
        callbackMayReturn.complete(null);
    }

    /** Queues a task behind one with a callback, and returns when the pool's one worker is in that callback. */
    private TestTask behindCallback(TestTask next) {
        CompletableFuture<Void> queued = new CompletableFuture<>();
        TestTask first =
                new TestTask(Task.Kind.RESULT, () -> {
                    queued.join();
                    body.run();
                    return null;
                }) {
                    @Override
                    protected boolean hasCallbacks() {
                        return callbackIsKnown;
                    }

                    @Override
                    protected void deliver(Outcome outcome, Object result) {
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
        return new TestTask(Task.Kind.RESULT, () -> 1);
    }

    private TaskState stateOf(Task task) {
        return rig.engine.update(rules -> task.state);
    }

    @Test
    void theNextTaskStartsInTheStepThatFinishesABriefOne() {
        rig.start(1, 1, 1);
        TestTask next = behindCallback(brief());
        assertThat(stateOf(next)).isEqualTo(TaskState.RUNNING);

        callbackMayReturn.complete(null);

        assertThat(next.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(rig.threads).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"known callback", "failure", "slow body", "rate", "subtask"})
    void itIsLeftForAnyWorkerAfter(String reason) {
        rig.start(1, 1, 1);
        switch (reason) {
            case "known callback" -> callbackIsKnown = true;
            case "failure" -> body = () -> Integer.parseInt("none");
            case "slow body" -> body = () -> rig.host.skip(Pace.BRIEF_NANOS);
            case "rate" -> rig.engine.setRates(new Scheduling.Rates(0, 1));
            default -> {}
        }

        TestTask next = behindCallback(reason.equals("subtask") ? new TestTask(Task.Kind.ITEM, () -> 1) : brief());

        assertThat(stateOf(next)).isEqualTo(TaskState.READY);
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
        CompletableFuture<Help> help = new CompletableFuture<>();
        callback = () -> help.complete(rig.engine.help(next));

        behindCallback(next);

        assertThat(help.join()).isEqualTo(Help.GIVEN);
        assertThat(next.outcome()).isEqualTo(Outcome.SUCCEEDED);
    }

    @Test
    void aBodyThatTheCallbackRunsCountsAgainstTheMaximum() {
        rig.start(1, 1, 1);
        TestTask nested = rig.blocker(Task.Kind.RESULT);
        callback = () -> rig.submit(nested);
        TestTask next = behindCallback(brief());
        nested.awaitStart();

        rig.host.advance(10 * Engine.CHECK_NANOS);

        assertThat(rig.threads).hasSize(1);
        nested.finish();
        assertThat(next.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
    }

    @Test
    void oneThatIsTakenBackStillExpires() {
        rig.queueTimeout = Engine.CHECK_NANOS;
        rig.start(1, 1, 1);
        TestTask next = behindCallback(brief());

        rig.host.advance(Engine.CHECK_NANOS);

        assertThat(next.awaitOutcome()).isEqualTo(Outcome.EXPIRED);
        assertThat(next.rejection().started()).isFalse();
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
    void oneThatIsTakenBackKeepsItsTurn() {
        rig.start(1, 1, 2);
        List<String> order = new CopyOnWriteArrayList<>();
        behindCallback(new TestTask(Task.Kind.RESULT, () -> order.add("prefetched")));
        // The second slot gets no thread, so the first worker runs both.
        rig.factory = work -> new Thread("does nothing");
        rig.engine.resize(new PoolLimits(2, 2, 2));
        rig.run(() -> order.add("later"));

        rig.host.advance(Engine.CHECK_NANOS);
        callbackMayReturn.complete(null);

        rig.awaitIdle();
        assertThat(order).containsExactly("prefetched", "later");
    }

    @Test
    void aTaskThatHasBeenDeliveredIsNotListedWhileTheNextRuns() {
        rig.start(1, 1, 1);
        callback = () -> {};

        behindCallback(rig.blocker(Task.Kind.RESULT)).awaitStart();

        assertThat(rig.engine.activities()).extracting(Activity::state).containsExactly(UnfinishedTask.State.RUNNING);
    }

    @Test
    void theChecksEndWhileTheNextRuns() {
        rig.start(1, 1, 1);
        callback = () -> {};
        behindCallback(rig.blocker(Task.Kind.RESULT)).awaitStart();

        rig.host.advance(Engine.CHECK_NANOS);

        assertThat(rig.host.hasAlarmSet()).isFalse();
    }
}
