package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskInfo;
import dev.pooled.TaskPriority;
import dev.pooled.runtime.scheduler.Internals;
import dev.pooled.runtime.scheduler.Scheduling;
import dev.pooled.runtime.scheduler.TaskKey;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Traits;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RatesAndRetriesTest {

    private static final long SECOND = SECONDS.toNanos(1);
    private static final TaskOptions THREE_ATTEMPTS = new TaskOptions(TaskKey.of("key"), TaskPriority.NORMAL, 3, null);

    @AutoClose
    final Rig rig = new Rig();

    private final AtomicInteger attempts = new AtomicInteger();

    @BeforeEach
    void waitSecondsBetweenAttempts() {
        rig.scheduling = new Scheduling(1, null, Scheduling.Rates.NONE, false, SECOND, 100 * SECOND);
    }

    private TestTask failing() {
        return rig.submit(new TestTask(Traits.RESULT, THREE_ATTEMPTS, () -> {
            throw new IllegalStateException("attempt " + attempts.incrementAndGet());
        }));
    }

    private TestTask behind() {
        return rig.submit(new TestTask(Traits.RESULT, THREE_ATTEMPTS, () -> "behind"));
    }

    private void awaitRetryAlarm(int failedAttempts) {
        Rig.eventually(() -> assertThat(attempts.get() == failedAttempts && rig.engine.update(Internals::awaitsRetry))
                .isTrue());
    }

    @Test
    void theWaitDoublesHoldsTheKeyAndNoThread() {
        rig.start(1, 1, 4);
        TestTask task = failing();
        TestTask behind = behind();

        for (int failed = 1; failed <= 2; failed++) {
            awaitRetryAlarm(failed);
            assertThat(rig.run(() -> "other").awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
            rig.host.advance(failed * SECOND - 1);
            assertThat(rig.engine.snapshot().active()).isZero();
            assertThat(behind.began).isNotDone();
            // In one step, so that the next wait is counted from its end.
            rig.host.skip(failed * SECOND / 5 + 1);
            rig.host.advance(0);
        }

        assertThat(task.awaitOutcome()).isEqualTo(Outcome.FAILED);
        assertThat((Throwable) task.result()).hasMessage("attempt 3");
        assertThat(behind.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(rig.engine.snapshot().retries()).isEqualTo(2);
    }

    @Test
    void anAttemptThatHasTimedOutIsNotMadeAgainUntilItsBodyHasReturned() {
        rig.runTimeout = SECOND;
        rig.start(2, 2, 0);
        TestTask task = rig.submit(rig.blocker(THREE_ATTEMPTS));
        task.awaitStart();

        rig.host.advance(10 * SECOND);
        assertThat(rig.engine.snapshot().retries()).isZero();
        task.finish();

        assertThat(task.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(rig.engine.snapshot().retries()).isOne();
    }

    @Test
    void theStageOfAnAttemptThatHasTimedOutIsClosedAndIgnored() {
        rig.runTimeout = SECOND;
        rig.start(1, 1, 0);
        List<TestStage> stages = List.of(new TestStage(), new TestStage());
        TestTask task =
                rig.submit(new TestTask(Traits.RESULT, THREE_ATTEMPTS, () -> stages.get(attempts.getAndIncrement())));
        Rig.eventually(
                () -> assertThat(stages.get(0).end.getNumberOfDependents()).isOne());
        assertThat(rig.run(() -> "no place").outcome()).isEqualTo(Outcome.REJECTED);

        rig.host.advance(SECOND * 5 / 2);
        Rig.eventually(
                () -> assertThat(stages.get(1).end.getNumberOfDependents()).isOne());
        stages.get(0).end.complete("late");
        stages.get(1).end.complete("second");

        assertThat(stages.get(0).closed).isTrue();
        assertThat(task.result()).isEqualTo("second");
    }

    @Test
    void cancelEndsTheWaitAndFreesTheKey() {
        rig.start(1, 1, 4);
        TestTask task = failing();
        TestTask behind = behind();
        awaitRetryAlarm(1);

        rig.engine.cancel(task, false);

        assertThat(behind.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
    }

    @Test
    void theDrainMakesTheRetriesThatFallDueAndAbandonsTheRestAtOnce() {
        rig.start(1, 1, 4);
        TestTask task = failing();
        TestTask behind = behind();
        awaitRetryAlarm(1);

        rig.engine.drain(2 * SECOND);
        rig.host.advance(SECOND * 6 / 5);
        Rig.eventually(() -> {
            rig.host.advance(0);
            assertThat(behind.settled).isCompletedWithValue(Outcome.ABANDONED);
        });

        assertThat(attempts).hasValue(2);
        assertThat(task.rejection().started()).isTrue();
        assertThat(rig.engine.stop()).map(TaskInfo::started).containsExactly(true, false);
    }

    @Test
    void aPausedPoolFinishesWhatRunsAndTheDrainAbandonsItsQueueAtOnce() {
        rig.policy = RejectionPolicy.CALLER_RUNS;
        rig.start(2, 2, 1);
        TestTask running = rig.block();
        rig.engine.setPaused(true);
        TestTask queued = rig.run(() -> "queued");
        assertThat(rig.run(() -> "no room").rejection()).hasMessageContaining("is paused");

        rig.engine.drain(Long.MAX_VALUE);
        rig.host.advance(0);
        running.finish();

        assertThat(queued.outcome()).isEqualTo(Outcome.ABANDONED);
        assertThat(running.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
    }

    @Test
    void aBacklogStartsAtTheFullRateThoughTheTimerIsLateAndANewRateAppliesAtOnce() {
        rig.start(1, 1, 1_000);
        rig.engine.setRates(new Scheduling.Rates(3_600 * SECOND, 0));
        IntStream.range(0, 1_000).forEach(i -> rig.run(attempts::incrementAndGet));
        Rig.eventually(() -> assertThat(attempts).hasValue(1));

        rig.engine.setRates(new Scheduling.Rates(SECOND / 500, 0));
        for (int millis = 0; millis < 1_000; millis += 8) {
            Rig.eventually(() -> assertThat(rig.engine.snapshot().active()).isZero());
            rig.host.skip(MILLISECONDS.toNanos(8));
            rig.host.advance(0);
        }

        assertThat(attempts.get()).isBetween(495, 511);
    }

    @Test
    void aCallThatWasHeldDoesNotOvertakeARetryThatTheDrainHasAbandoned() {
        rig.start(2, 2, 4);
        failing();
        awaitRetryAlarm(1);
        TestTask held = new TestTask(Traits.VOID, THREE_ATTEMPTS, () -> "held");
        rig.engine.hold(held);

        rig.engine.drain(SECOND / 2);
        rig.engine.submit(held);

        assertThat(held.outcome()).isEqualTo(Outcome.ABANDONED);
    }

    @Test
    void aFanOutAndTheOtherTasksOfItsKeyShareOneRate() {
        rig.scheduling = new Scheduling(2, null, new Scheduling.Rates(0, SECOND), false, SECOND, SECOND);
        rig.start(4, 4, 100);
        TestTask call = rig.submit(new TestTask(Traits.FAN_OUT, THREE_ATTEMPTS, TestStage::new));
        call.awaitStart();
        TaskOptions ofItems = TaskOptions.subtaskOf(call).withKey(THREE_ATTEMPTS.key());
        for (int i = 0; i < 30; i++) {
            rig.submit(new TestTask(Traits.ITEM, ofItems, attempts::incrementAndGet));
            rig.submit(new TestTask(Traits.VOID, THREE_ATTEMPTS, attempts::incrementAndGet));
        }

        for (int seconds = 0; seconds <= 10; seconds++) {
            Rig.eventually(() -> assertThat(rig.engine.snapshot().active()).isZero());
            assertThat(attempts).hasValue(seconds + 1);
            rig.host.advance(SECOND);
        }
    }

    @Test
    void theHolderOfAKeyDoesNotWaitForRoomUnderIt() {
        rig.policy = RejectionPolicy.BLOCK;
        rig.start(2, 2, 2);
        TestStage stage = new TestStage();
        TestTask holder = rig.submit(new TestTask(Traits.RESULT, THREE_ATTEMPTS, () -> stage));
        holder.awaitStart();
        behind();
        TestTask own = new TestTask(Traits.VOID, THREE_ATTEMPTS, () -> "own");

        CurrentThread.runStage(holder.origin, () -> rig.submit(own));
        stage.end.complete("done");

        assertThat(own.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
    }

    @Test
    void tasksThatKeepEveryPlaceWhileTheyAwaitAStageLeaveRoomForThatStage() {
        rig.start(1, 1, 1);
        TaskOptions twice = new TaskOptions(null, TaskPriority.NORMAL, 2, null);
        TestTask first = rig.submit(new TestTask(Traits.RESULT, twice, TestStage::new));
        rig.submit(new TestTask(Traits.RESULT, twice, TestStage::new));
        Rig.eventually(() -> assertThat(rig.engine.snapshot().pendingStages()).isEqualTo(2));
        TestTask stage = new TestTask(Traits.STAGE, TaskOptions.DEFAULT, () -> "stage");

        CurrentThread.runStage(first.origin, () -> rig.submit(stage));

        assertThat(stage.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(rig.run(() -> "from outside").outcome()).isEqualTo(Outcome.REJECTED);
    }

    @Test
    void aRejectionTellsOfTheRetriesOrTheKeyThatTookTheRoom() {
        rig.start(1, 1, 2);
        failing();
        awaitRetryAlarm(1);
        behind();
        rig.block();

        assertThat(behind().rejection()).hasMessageContaining("for the task's key");
        assertThat(rig.run(() -> "no room").rejection())
                .hasMessageContainingAll("is full", "queued=1/2, waiting to retry=1");
        assertThat(rig.engine.snapshot().placesTaken()).isEqualTo(2);
    }
}
