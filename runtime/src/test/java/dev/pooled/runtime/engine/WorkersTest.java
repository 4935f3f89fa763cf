package dev.pooled.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.scheduler.Origin;
import dev.pooled.runtime.scheduler.Traits;
import dev.pooled.runtime.scheduler.Worker;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkersTest {

    @AutoClose
    final Rig rig = new Rig();

    @Test
    void thereAreNoThreadsUntilTheyAreAskedFor() {
        rig.start(3, 5, 0);
        assertThat(rig.threads).isEmpty();

        rig.engine.prestart();
        assertThat(rig.threads).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource({"false, 2", "true, 0"})
    void idleThreadsEndAfterKeepAlive(boolean coreTimesOut, int left) {
        rig.coreTimesOut = coreTimesOut;
        rig.start(2, 5, 0);
        List<TestTask> tasks = rig.block(5);
        tasks.forEach(TestTask::awaitStart);
        tasks.forEach(TestTask::finish);
        awaitParked();

        pass(rig.keepAlive - 1);
        awaitParked();
        assertThat(rig.engine.snapshot().threads()).isEqualTo(5);

        Rig.eventually(() -> {
            pass(rig.keepAlive);
            assertThat(rig.threads).filteredOn(Thread::isAlive).hasSize(left);
        });
        assertThat(rig.run(() -> 1).awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
    }

    private void pass(long nanos) {
        rig.host.advance(nanos);
        rig.threads.forEach(LockSupport::unpark);
    }

    private void awaitParked() {
        Rig.eventually(
                () -> assertThat(rig.threads).allMatch(thread -> LockSupport.getBlocker(thread) instanceof Worker));
    }

    @Test
    void anIdlePoolParksItsCoreThreadsForGoodAndSetsNoAlarm() {
        rig.start(1, 1, 0);
        Thread worker = rig.run(() -> 1).awaitStart();

        Rig.eventually(() -> assertThat(worker.getState()).isEqualTo(Thread.State.WAITING));
        assertThat(rig.host.hasAlarmSet()).isFalse();
    }

    @Test
    void aThreadPerTaskIsNeverReused() {
        rig.threadPerTask = true;
        rig.start(2, 2, 100);

        List<TestTask> tasks =
                Stream.generate(() -> rig.run(() -> 1)).limit(100).toList();

        assertThat(tasks).extracting(TestTask::awaitStart).doesNotHaveDuplicates();
    }

    @Test
    void aCancelledBodyIsInterruptedAndKeepsItsSlotUntilItReturns() {
        rig.start(1, 1, 1);
        CompletableFuture<Void> gate = new CompletableFuture<>();
        AtomicBoolean interrupted = new AtomicBoolean();
        TestTask stubborn = rig.run(() -> {
            gate.join();
            return interrupted.getAndSet(Thread.currentThread().isInterrupted());
        });
        stubborn.awaitStart();
        TestTask next = rig.run(Thread::interrupted);

        assertThat(rig.engine.cancel(stubborn, true)).isTrue();
        assertThat(rig.block().outcome()).isEqualTo(Outcome.REJECTED);
        gate.complete(null);

        assertThat(next.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(interrupted).isTrue();
        assertThat(next.result()).as("interrupted").isEqualTo(false);
    }

    @Test
    void aTimeoutCarriesTheWorkersStackAndInterruptsIt() {
        rig.runTimeout = 100;
        rig.start(1, 1, 0);
        TestTask task = rig.run(WorkersTest::waitForever);
        Thread worker = task.awaitStart();
        Rig.eventually(() -> assertThat(worker.getState()).isEqualTo(Thread.State.WAITING));

        rig.host.advance(100);

        assertThat(task.outcome()).isEqualTo(Outcome.TIMED_OUT);
        assertThat((Throwable) task.result())
                .isInstanceOf(TimeoutException.class)
                .hasStackTraceContaining("waitForever");
        rig.awaitIdle();
    }

    @Test
    void theTimeoutAlsoEndsABodyThatWasCancelledWithoutAnInterrupt() {
        rig.runTimeout = 100;
        rig.start(1, 1, 0);
        TestTask task = rig.run(WorkersTest::waitForever);
        task.awaitStart();

        rig.engine.cancel(task, false);
        rig.host.advance(100);

        rig.awaitIdle();
        assertThat(task.outcome()).isEqualTo(Outcome.CANCELLED);
    }

    @Test
    void aTaskThatRunsInsideAnotherDoesNotGetItsInterrupt() {
        rig.start(1, 1, 0);
        CompletableFuture<Void> cancelled = new CompletableFuture<>();
        TestTask inner = new TestTask(Traits.RESULT, () -> {
            cancelled.join();
            return Thread.interrupted();
        });
        TestTask outer = rig.run(() -> {
            rig.submit(inner);
            return waitForever();
        });
        inner.awaitStart();

        rig.engine.cancel(outer, true);
        cancelled.complete(null);

        rig.awaitIdle();
        assertThat(inner.result()).as("interrupted").isEqualTo(false);
    }

    @Test
    void aTaskDoesNotGetTheInterruptOfOneThatRunsInsideIt() {
        rig.start(1, 1, 0);
        TestTask inner = rig.blocker(Traits.RESULT);
        TestTask outer = rig.run(() -> {
            rig.submit(inner);
            return Thread.interrupted();
        });
        Thread worker = inner.awaitStart();

        rig.engine.cancel(inner, true);
        inner.finish();

        assertThat(outer.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(outer.result()).as("interrupted").isEqualTo(false);
        assertThat(outer.awaitStart()).isSameAs(worker);
    }

    private static Object waitForever() throws InterruptedException {
        new CountDownLatch(1).await();
        return null;
    }

    @Test
    void aCallersThreadIsNeverInterrupted() {
        rig.runTimeout = 100;
        rig.policy = RejectionPolicy.CALLER_RUNS;
        rig.start(1, 1, 0);
        rig.block();

        TestTask task = rig.run(() -> {
            rig.host.advance(100);
            return 1;
        });

        assertThat(task.outcome()).isEqualTo(Outcome.TIMED_OUT);
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void aRefusedAttemptToHoldATaskDoesNotKeepADrainWaiting() {
        rig.start(1, 1, 0);
        rig.engine.drain(Long.MAX_VALUE);
        TestTask task = rig.blocker(Traits.VOID);

        assertThat(rig.engine.hold(task)).isFalse();

        assertThat(task.outcome()).isEqualTo(Outcome.REJECTED);
        assertThat(Engines.awaitIdle(List.of(rig.engine), 0)).isTrue();
    }

    @Test
    void aCallbackThatOutlivesItsTaskNoLongerFeedsTheDrain() {
        rig.start(2, 2, 0);
        CompletableFuture<Origin> origin = new CompletableFuture<>();
        TestStage stage = new TestStage();
        rig.run(() -> origin.complete(CurrentThread.origin()) ? stage : null);
        Runnable undo = CurrentThread.resume(origin.join());
        try {
            rig.engine.drain(Long.MAX_VALUE);
            assertThat(rig.run(() -> 1).awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);

            stage.end.complete(1);
            rig.awaitIdle();

            assertThat(rig.run(() -> 1).awaitOutcome()).isEqualTo(Outcome.REJECTED);
        } finally {
            undo.run();
        }
    }

    @Test
    void aDrainingPoolTakesWorkFromItsTasksOnly() {
        rig.start(2, 2, 0);
        CompletableFuture<Void> draining = new CompletableFuture<>();
        TestTask outer = rig.run(() -> {
            draining.join();
            return rig.run(() -> 1).awaitOutcome();
        });

        rig.engine.drain(Long.MAX_VALUE);
        draining.complete(null);

        assertThat(rig.block().rejection().reason()).isEqualTo(TaskRejectedException.Reason.SHUTDOWN);
        outer.awaitOutcome();
        assertThat(outer.result()).isEqualTo(Outcome.SUCCEEDED);
    }
}
