package dev.pooled.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskRejectedException.Reason;
import dev.pooled.runtime.scheduler.Traits;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdmissionTest {

    @AutoClose
    final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void usesCoreThenQueueThenMaxThenRejects(boolean threadPerTask) {
        rig.threadPerTask = threadPerTask;
        rig.start(5, 20, 100);

        List<TestTask> tasks = rig.block(121);

        tasks.subList(0, 5).forEach(TestTask::awaitStart);
        tasks.subList(105, 120).forEach(TestTask::awaitStart);
        assertThat(tasks.subList(5, 105)).noneMatch(task -> task.began.isDone() || task.settled.isDone());
        assertThat(tasks.get(120).rejection().reason()).isEqualTo(Reason.SATURATED);
        assertThat(tasks.get(120).rejection())
                .hasMessageContainingAll("active=20", "queued=100/100", "quarkus.pooled.test.max-size");
    }

    @Test
    void threadsFirstGrowsBeforeItQueues() {
        rig.threadsFirst = true;
        rig.start(1, 4, 10);

        rig.block(5).subList(0, 4).forEach(TestTask::awaitStart);

        assertThat(rig.engine.snapshot().queued()).isEqualTo(1);
    }

    @Test
    void aPoolWithNoCoreStillRunsItsQueue() {
        rig.start(0, 2, 10);
        assertThat(rig.run(() -> 1).awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
    }

    @Test
    void callWaitCallNeverOverflowsAPoolOfOne() {
        rig.start(1, 1, 0);
        for (int i = 0; i < 20_000; i++) {
            assertThat(rig.run(() -> 1).awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        }
        assertThat(rig.threads).hasSize(1);
    }

    @Test
    void tasksThatWaitForEachOtherAllGetThreadsAfterBriefOnes() {
        rig.start(50, 50, 0);
        for (int round = 0; round < 20; round++) {
            rig.run(() -> 1).awaitOutcome();
            CyclicBarrier together = new CyclicBarrier(50);
            List<TestTask> tasks =
                    Stream.generate(() -> rig.run(together::await)).limit(50).toList();
            assertThat(tasks).allMatch(task -> task.awaitOutcome() == Outcome.SUCCEEDED);
        }
    }

    @Test
    void callerRunsOnTheSubmittingThread() {
        rig.policy = RejectionPolicy.CALLER_RUNS;
        rig.start(1, 1, 0);
        rig.block();

        assertThat(rig.run(() -> 1).began).isCompletedWithValue(Thread.currentThread());
        assertThat(rig.engine.snapshot().callerRuns()).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource(names = {"CALLER_RUNS", "BLOCK"})
    void anEventLoopNeitherRunsNorWaits(RejectionPolicy policy) {
        rig.policy = policy;
        rig.start(1, 1, 0);
        rig.block();
        rig.host.onEventLoop = true;

        assertThat(rig.block().rejection().reason()).isEqualTo(Reason.EVENT_LOOP);
    }

    @Test
    void discardOldestPassesOverBareRunnables() {
        rig.policy = RejectionPolicy.DISCARD_OLDEST;
        rig.start(1, 1, 2);
        rig.block();
        TestTask bare = rig.submit(rig.blocker(Traits.BARE));
        TestTask victim = rig.block();

        TestTask secondBare = rig.submit(rig.blocker(Traits.BARE));

        assertThat(victim.rejection().reason()).isEqualTo(Reason.DISCARDED);
        assertThat(rig.block().outcome()).isEqualTo(Outcome.DISCARDED);
        assertThat(rig.submit(rig.blocker(Traits.BARE)).outcome()).isEqualTo(Outcome.REJECTED);
        assertThat(List.of(bare, secondBare)).allMatch(task -> task.outcome() == null);
    }

    @Test
    void aBlockedSubmitterThatIsInterruptedIsCancelledAndStaysInterrupted() {
        rig.policy = RejectionPolicy.BLOCK;
        rig.start(1, 1, 0);
        rig.block();

        Thread.currentThread().interrupt();
        TestTask task = rig.block();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(task.outcome()).isEqualTo(Outcome.CANCELLED);
        assertThat(rig.engine.snapshot().refused()).isZero();
    }

    @Test
    void aWorkerRunsWhatItWouldOtherwiseBlockOn() {
        rig.policy = RejectionPolicy.BLOCK;
        rig.start(1, 1, 0);
        TestTask inner = new TestTask(Traits.VOID, () -> 1);

        TestTask outer = rig.run(() -> rig.submit(inner));

        assertThat(inner.awaitStart()).isSameAs(outer.awaitStart());
    }

    @Test
    void aNestedCallTakesANewThreadAheadOfTheQueue() {
        rig.start(1, 2, 10);
        TestTask outer = rig.run(() -> rig.run(() -> 1).awaitStart());

        assertThat(outer.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(outer.result()).isNotSameAs(outer.awaitStart());
    }

    @Test
    void nestedCallsRunOnTheCaller128DeepAndThenWaitForRoom() {
        rig.start(1, 1, 0);

        nest(129);
        rig.awaitIdle();

        assertThat(rig.engine.snapshot().callerRuns()).isEqualTo(128);
        assertThat(rig.engine.snapshot().count(Outcome.SUCCEEDED)).isEqualTo(130);
    }

    @Test
    void aWorkersCallWaitCallIsNeverCallerRunWhileThereIsRoom() {
        rig.start(1, 2, 10);

        rig.run(() -> IntStream.range(0, 5_000)
                        .mapToObj(i -> rig.run(() -> i).awaitOutcome())
                        .toList())
                .awaitOutcome();

        assertThat(rig.engine.snapshot().callerRuns()).isZero();
    }

    @Test
    void followUpWorkGrowsThePoolWhileOtherWorkQueues() {
        rig.start(1, 3, 10);
        TestTask followUp = rig.blocker(Traits.VOID);
        rig.run(() -> {
            rig.submit(followUp);
            return followUp.awaitOutcome();
        });
        followUp.awaitStart();

        rig.block();

        assertThat(rig.engine.snapshot().queued()).isOne();
    }

    @Test
    void awaitIdleOutlastsAStreamOfTinyTasks() {
        rig.start(2, 2, 1_000);
        TestTask last = rig.block();
        CompletableFuture<Boolean> idle = new CompletableFuture<>();
        new Thread(() -> idle.complete(rig.engine.awaitIdle(TimeUnit.HOURS.toNanos(1)))).start();

        IntStream.range(0, 100_000).forEach(i -> rig.engine.submit(new Probe()));

        assertThat(idle).isNotDone();
        last.finish();
        assertThat(idle.join()).isTrue();
    }

    private TestTask nest(int depth) {
        return rig.run(() -> depth == 0 ? null : nest(depth - 1));
    }
}
