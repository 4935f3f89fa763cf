package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A pool keeps its rules while one worker serves it alone and tasks arrive without the lock. */
class SoloTest {

    private final ManualPool pool = new ManualPool(new PoolLimits(5, 20, 100), 0);

    @Test
    void oneWorkerRunsAStreamOfTinyTasksInOrder() {
        Worker soloist = pool.beginSolo();
        List<Integer> order = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            int number = i;
            submit(pool, () -> order.add(number));
        }
        assertThat(pool.engine.state.inbox.hasTasks()).isTrue();

        pool.finishWith(soloist);

        assertThat(order).isEqualTo(IntStream.range(0, 50).boxed().toList());
        assertThat(pool.workers).containsExactly(soloist);
        assertThat(pool.engine.awaitIdle(0)).isTrue();
    }

    @Test
    void thePoolHoldsNeitherMoreNorLessThanItsLimits() {
        pool.beginSolo();

        List<Probe> accepted = Stream.generate(pool::submit).limit(118).toList();

        assertThat(pool.submit().outcome()).isEqualTo(Outcome.REJECTED);
        assertThat(accepted).allMatch(task -> task.outcome() == null);
        Snapshot stats = pool.engine.snapshot();
        assertThat(List.of(stats.active(), stats.queued())).containsExactly(20, 100);
    }

    @Test
    void theFiguresIncludeTheInbox() {
        pool.beginSolo();
        pool.submit();
        assertThat(pool.engine.snapshot().submitted()).isEqualTo(3);
    }

    @Test
    void aPoolWithATaskInItsInboxIsNotIdle() {
        Worker soloist = pool.beginSolo();
        do {
            soloist.runTask();
        } while (soloist.nextOrder() == Worker.Order.RUN);
        assertThat(pool.engine.awaitIdle(0)).isTrue();
        long offers = pool.engine.state.ledger.offers();

        pool.submit();

        assertThat(pool.engine.awaitIdle(0)).isFalse();
        assertThat(pool.engine.offers()).isEqualTo(offers + 1);
    }

    @Test
    void tasksBehindOneThatBlocksGetOtherThreads() {
        pool.beginSolo();
        Probe behind = pool.submit();

        pool.advance(Solo.PATROL_NANOS);
        pool.runWorkers();

        assertThat(behind.runs).isOne();
        assertThat(pool.engine.state.pace.isTiny()).isFalse();
    }

    @Test
    void otherThreadsComeBeforeAnythingOverflows() {
        pool.beginSolo();

        List<Probe> toHalfFull = Stream.generate(pool::submit).limit(59).toList();
        pool.runWorkers();

        assertThat(toHalfFull).allMatch(task -> task.runs == 1);
    }

    @Test
    void aSoloThatARefusedTaskEndsLeavesNoTaskBehind() {
        pool.beginSolo();
        List<Probe> toHalfFull = Stream.generate(pool::submit).limit(58).toList();
        pool.engine.drain();
        assertThat(pool.submit().outcome()).isEqualTo(Outcome.REJECTED);

        pool.advance(Solo.PATROL_NANOS);
        pool.runWorkers();

        assertThat(toHalfFull).allMatch(task -> task.runs == 1);
    }

    @Test
    void tasksThatOthersRunAreNoSignOfTheSoloistsProgress() {
        pool.beginSolo();
        for (int i = 0; i < 2 * Solo.MIN_TURNS_PER_PATROL; i++) {
            pool.engine.state.ledger.ran(0, 0);
        }

        pool.advance(Solo.PATROL_NANOS);

        assertThat(pool.engine.state.solo.isOn()).isFalse();
    }

    @Test
    void aSoloEndsWhenTasksGrow() {
        Worker soloist = pool.beginSolo();
        keepBusy(pool, soloist, Solo.MIN_TURNS_PER_PATROL);
        for (int i = 0; i < 100; i++) {
            pool.engine.state.pace.record(MICROSECONDS.toNanos(4));
        }

        pool.advance(Solo.PATROL_NANOS);

        assertThat(pool.engine.state.solo.isOn()).isFalse();
    }

    @Test
    void thePatrolGoesOnOnlyWhileTheSoloistIsBusy() {
        Worker soloist = pool.beginSolo();
        keepBusy(pool, soloist, Solo.MIN_TURNS_PER_PATROL);
        pool.advance(Solo.PATROL_NANOS);
        assertThat(pool.engine.state.solo.isOn()).isTrue();

        pool.finishWith(soloist);
        long alarms = pool.alarmsEverSet();
        pool.advance(100 * Solo.PATROL_NANOS);

        assertThat(soloist.duty).isEqualTo(Worker.Duty.IDLE);
        assertThat(pool.alarmsEverSet()).isEqualTo(alarms);
    }

    @Test
    void aTaskInTheInboxCanBeCancelled() {
        Worker soloist = pool.beginSolo();
        List<Probe> tasks = List.of(pool.submit(), pool.submit(), pool.submit());

        assertThat(pool.engine.cancel(tasks.get(1), false)).isTrue();
        assertThat(pool.engine.snapshot().active()).isEqualTo(4);
        pool.finishWith(soloist);

        assertThat(tasks).extracting(task -> task.runs).containsExactly(1, 0, 1);
        assertThat(pool.engine.snapshot().submitted()).isEqualTo(5);
    }

    @Test
    void aTaskInTheInboxExpiresWhileTheSoloistWorksThroughABacklog() {
        ManualPool expiring = new ManualPool(new PoolLimits(2, 2, 500), Solo.PATROL_NANOS + 1);
        Worker soloist = expiring.beginSolo();
        for (int i = 0; i < 2 * Solo.MIN_TURNS_PER_PATROL; i++) {
            expiring.submit();
        }
        for (int i = 0; i < Solo.MIN_TURNS_PER_PATROL; i++) {
            soloist.runTask();
            soloist.nextOrder();
        }
        Probe late = expiring.submit();
        assertThat(expiring.engine.state.inbox.hasTasks()).isTrue();

        expiring.advance(Solo.PATROL_NANOS + 1);

        assertThat(late.outcome()).isEqualTo(Outcome.EXPIRED);
    }

    @Test
    void aDrainFinishesWhatIsInTheInboxAndRefusesTheRest() {
        Worker soloist = pool.beginSolo();
        Probe accepted = pool.submit();

        pool.engine.drain();
        soloist.runTask();
        soloist.nextOrder();

        assertThat(pool.submit().outcome()).isEqualTo(Outcome.REJECTED);
        pool.finishWith(soloist);
        assertThat(accepted.outcome()).isEqualTo(Outcome.SUCCEEDED);
    }

    @Test
    void aSoloistThatCallsItsOwnPoolGetsHelpAtOnce() throws InterruptedException {
        Worker soloist = pool.beginSolo();
        Thread itsThread = new Thread(() -> {
            Nesting.become(soloist);
            pool.submit();
        });
        itsThread.start();
        itsThread.join();

        pool.runWorkers();

        assertThat(pool.engine.snapshot().count(Outcome.SUCCEEDED)).isEqualTo(2);
    }

    private static void keepBusy(ManualPool pool, Worker soloist, int tasks) {
        for (int i = 0; i < tasks; i++) {
            pool.submit();
            soloist.runTask();
            soloist.nextOrder();
        }
    }

    private static void submit(ManualPool pool, Callable<?> body) {
        pool.admission.submit(new TestTask(Task.Kind.RESULT, body));
    }
}
