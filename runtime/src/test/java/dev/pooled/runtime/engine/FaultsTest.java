package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.scheduler.Traits;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FaultsTest {

    @AutoClose
    final Rig rig = new Rig();

    private volatile boolean outOfThreads;

    @BeforeEach
    void failOnDemand() {
        rig.expectsFaults = true;
        rig.factory = work -> new Thread(work) {
            @Override
            public void start() {
                if (outOfThreads) {
                    throw new OutOfMemoryError("unable to create native thread");
                }
                super.start();
            }
        };
    }

    @Test
    void anErrorFailsItsTaskAlone() {
        rig.start(2, 2, 0);
        Error error = new StackOverflowError();

        TestTask task = rig.run(() -> {
            throw error;
        });

        assertThat(task.awaitOutcome()).isEqualTo(Outcome.FAILED);
        assertThat(task.result()).isSameAs(error);
        assertFullCapacity(2);
    }

    @Test
    void aThreadThatCannotStartGivesItsSlotBack() {
        rig.start(2, 2, 0);
        outOfThreads = true;

        assertThat(rig.block().rejection()).hasMessageContaining("could not start a thread");

        outOfThreads = false;
        assertFullCapacity(2);
    }

    @Test
    void anAcceptedTaskWaitsUntilAThreadCanStart() {
        rig.start(1, 1, 1);
        rig.block().awaitStart();
        TestTask accepted = rig.block();
        outOfThreads = true;

        rig.engine.resize(new PoolLimits(2, 2, 1));
        rig.host.advance(SECONDS.toNanos(1));
        assertThat(accepted.began).isNotDone();

        outOfThreads = false;
        rig.host.advance(SECONDS.toNanos(1));
        assertThat(accepted.awaitStart()).isNotNull();
    }

    @Test
    void aPoolThatCanStartNoThreadWorksWithThoseThatItHasAndKeepsItsDeadlines() {
        rig.runTimeout = 100;
        rig.start(30, 100, 60);
        List<TestTask> first = rig.block(5);
        first.forEach(TestTask::awaitStart);
        outOfThreads = true;
        List<TestTask> more = Stream.generate(() -> rig.run(() -> 1)).limit(40).toList();

        rig.host.advance(100);
        assertThat(first).allMatch(task -> task.outcome() == Outcome.TIMED_OUT);

        first.forEach(TestTask::finish);
        assertThat(more).allMatch(task -> task.awaitOutcome() == Outcome.SUCCEEDED);
        assertThat(rig.host.reported).hasSize(1);
    }

    @Test
    void aDeliveryThatRunsOutOfMemoryIsMadeAgain() {
        rig.start(1, 1, 0);
        AtomicInteger tries = new AtomicInteger();
        TestTask task = rig.submit(new TestTask(Traits.RESULT, () -> 1) {
            @Override
            public void deliver(Outcome outcome, Object result, boolean borrowedThread) {
                if (tries.incrementAndGet() < 3) {
                    throw new OutOfMemoryError();
                }
                super.deliver(outcome, result, borrowedThread);
            }
        });

        Rig.eventually(() -> {
            rig.host.advance(SECONDS.toNanos(1));
            assertThat(task.settled).isCompletedWithValue(Outcome.SUCCEEDED);
        });
        assertFullCapacity(1);
    }

    @Test
    void stuckWorkersAreReplacedWhileAnotherGoesOn() {
        rig.start(4, 4, 10);
        CompletableFuture<Void> release = new CompletableFuture<>();
        List<TestTask> stuck = rig.block(3);
        stuck.forEach(TestTask::awaitStart);
        stuck.forEach(task -> task.settled.thenRun(release::join));
        stuck.forEach(TestTask::finish);
        Rig.eventually(() -> assertThat(release.getNumberOfDependents()).isEqualTo(3));

        // The fourth worker finishes a task between any two checks.
        Deque<TestTask> flowing = new ArrayDeque<>(rig.block(4));
        for (int check = 0; check < 4; check++) {
            flowing.getFirst().awaitStart();
            flowing.removeFirst().finish();
            flowing.add(rig.block());
            rig.host.advance(Engine.CHECK_NANOS);
        }

        assertThat(flowing).extracting(TestTask::awaitStart).doesNotHaveDuplicates();
        release.complete(null);
    }

    @Test
    void workersThatCannotBeReplacedAreNotWaitedForAndTasksStillExpire() {
        rig.queueTimeout = SECONDS.toNanos(100);
        rig.start(1, 2, 10);
        CompletableFuture<Void> release = new CompletableFuture<>();
        for (int stuck = 1; stuck <= 4; stuck++) {
            TestTask task = new TestTask(Traits.RESULT, () -> 1);
            task.settled.thenRun(release::join);
            rig.submit(task);
            int expected = stuck;
            Rig.eventually(() -> {
                rig.host.advance(Engine.CHECK_NANOS / 100);
                assertThat(release.getNumberOfDependents()).isEqualTo(expected);
            });
        }

        TestTask withNoThread = rig.run(() -> 1);
        rig.host.advance(rig.queueTimeout + Engine.CHECK_NANOS);

        assertThat(withNoThread.outcome()).isEqualTo(Outcome.EXPIRED);
        release.complete(null);
    }

    @Test
    void aHandlerThatThrowsRejectsTheTask() {
        rig.policy = RejectionPolicy.CUSTOM;
        rig.handler = (task, stats) -> {
            throw new AssertionError("broken handler");
        };
        rig.start(1, 1, 0);
        rig.block();

        assertThat(rig.block().outcome()).isEqualTo(Outcome.REJECTED);
        assertThat(rig.host.reported).singleElement().hasToString("java.lang.AssertionError: broken handler");
    }

    @Test
    void aHandlerThatBlocksHoldsUpItsOwnSubmitterOnly() throws InterruptedException {
        CompletableFuture<Void> asked = new CompletableFuture<>();
        CompletableFuture<RejectionPolicy> answer = new CompletableFuture<>();
        rig.policy = RejectionPolicy.CUSTOM;
        rig.handler = (task, stats) -> {
            asked.complete(null);
            return answer.join();
        };
        rig.start(1, 1, 0);
        TestTask first = rig.block();
        Thread submitter = rig.submitElsewhere(rig.blocker(Traits.RESULT));
        asked.join();

        first.finish();
        first.awaitOutcome();
        assertFullCapacity(1);

        answer.complete(RejectionPolicy.DISCARD);
        submitter.join();
    }

    @Test
    void aResultThatCannotBeDeliveredCostsNoThread() {
        rig.start(1, 1, 0);
        rig.submit(new TestTask(Traits.RESULT, () -> 1) {
            @Override
            public void deliver(Outcome outcome, Object result, boolean borrowedThread) {
                throw new AssertionError("broken callback");
            }
        });
        rig.awaitIdle();

        assertThat(rig.host.reported).hasSize(1);
        assertFullCapacity(1);
    }

    @Test
    void aWorkerThatIsStuckInACallbackIsReplaced() {
        rig.start(1, 1, 0);
        CompletableFuture<Void> stuck = new CompletableFuture<>();
        CompletableFuture<Void> release = new CompletableFuture<>();
        TestTask first = rig.block();
        first.settled.thenRun(() -> {
            stuck.complete(null);
            release.join();
        });
        first.finish();
        stuck.join();

        TestTask second = rig.run(() -> 1);
        rig.host.advance(SECONDS.toNanos(1));

        assertThat(second.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        release.complete(null);
        Rig.eventually(() -> assertThat(rig.engine.snapshot().threads()).isEqualTo(1));
    }

    @Test
    void aTaskThatIgnoresInterruptsDoesNotHoldUpTheStop() {
        rig.start(1, 1, 1);
        List<TestTask> tasks = rig.block(2);
        tasks.get(0).awaitStart();

        assertThat(rig.engine.stop()).extracting(TaskInfo::started).containsExactly(true, false);
        assertThat(tasks).allMatch(task -> task.awaitOutcome() == Outcome.ABANDONED);
        assertThat(tasks).extracting(task -> task.rejection().started()).containsExactly(true, false);
    }

    private void assertFullCapacity(int threads) {
        assertThat(rig.block(threads)).extracting(TestTask::awaitStart).doesNotHaveDuplicates();
    }

    @Test
    void anExceptionInTheEnginesOwnCodeIsLogged() {
        rig.start(1, 1, 1);
        IllegalStateException planted = new IllegalStateException("planted");
        TestTask task = rig.submit(new TestTask(Traits.RESULT, () -> 1) {
            @Override
            public boolean isWanted() {
                throw planted;
            }
        });

        Rig.eventually(() -> {
            rig.host.advance(Engine.CHECK_NANOS);
            assertThat(rig.host.reported).containsExactly(planted);
        });
        assertThat(task.awaitOutcome()).isEqualTo(Outcome.FAILED);
        assertThat(rig.run(() -> 1).awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
    }
}
