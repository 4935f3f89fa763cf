package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.TaskInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Test;

/** Has Lincheck try the interleavings of the engine's races. */
class InterleavingTest {

    private static final int INTERLEAVINGS = Integer.getInteger("interleavings", 60);

    @Test
    void submitAgainstShutdown() {
        explore(1, pool -> {
            Probe task = new Probe();
            List<TaskInfo> abandoned = new ArrayList<>();
            race(() -> pool.engine.submit(task), () -> abandoned.addAll(pool.engine.stop()));
            pool.runWorkers();

            check(task.deliveries == 1 && task.runs == 0, "delivered once, and not run after the stop");
            check(task.outcome() == (abandoned.isEmpty() ? Outcome.REJECTED : Outcome.ABANDONED), "refused, or listed");
        });
    }

    @Test
    void cancelAgainstStartAndFinish() {
        explore(1, pool -> {
            Probe task = pool.submit();
            Probe next = pool.submit();
            boolean[] cancelled = new boolean[1];
            race(pool::runWorkers, () -> cancelled[0] = pool.engine.cancel(task, true));
            pool.runWorkers();

            check(task.deliveries == 1 && task.runs <= 1, "delivered once");
            check(task.outcome() == (cancelled[0] ? Outcome.CANCELLED : Outcome.SUCCEEDED), "cancel tells the truth");
            check(next.runs == 1 && !next.interrupted, "the next task runs, uninterrupted");
            check(pool.engine.snapshot().active() == 0, "the slot is free");
        });
    }

    @Test
    void resizeAgainstSubmit() {
        explore(1, pool -> {
            pool.submit();
            race(pool::submit, () -> pool.engine.resize(new PoolLimits(2, 2, 0)));

            Snapshot stats = pool.engine.snapshot();
            check(stats.active() == 2 && stats.queued() == 0, "both tasks have a slot");
            pool.runWorkers();
            check(pool.engine.snapshot().count(Outcome.SUCCEEDED) == 2, "both ran");
        });
    }

    @Test
    void aRetiringWorkerAgainstSubmit() {
        // The window for this one is a single step among hundreds.
        explore(5, pool -> {
            pool.submit();
            WorkerLoop retiring = pool.workers.get(0);
            pool.runWorkers();
            retiring.worker.keepAliveOver = true;
            Probe task = new Probe();
            race(() -> pool.engine.submit(task), () -> pool.work(retiring));
            pool.runWorkers();

            check(task.runs == 1, "the task was not left behind");
        });
    }

    @Test
    void expiryAgainstStart() {
        explore(1, 10, 0, pool -> {
            pool.submit();
            Probe queued = pool.submit();
            race(pool::runWorkers, () -> pool.advance(10));
            pool.runWorkers();
            pool.advance(0);
            check(queued.deliveries == 1, "delivered once");
            check(queued.outcome() == (queued.runs == 0 ? Outcome.EXPIRED : Outcome.SUCCEEDED), "expired, or ran");
            check(pool.engine.awaitIdle(0), "nothing is left");
        });
    }

    @Test
    void aRingingAlarmAgainstANewDeadline() {
        explore(3, 10, 0, pool -> {
            pool.submit();
            // This leaves an alarm set for a task that is gone.
            pool.engine.cancel(pool.submit(), false);
            pool.skip(10);
            Probe task = new Probe();
            race(() -> pool.engine.submit(task), () -> pool.advance(0));
            pool.advance(10);
            check(task.outcome() == Outcome.EXPIRED && task.deliveries == 1, "the new deadline has an alarm");
        });
    }

    @Test
    void timeoutAgainstFinish() {
        explore(2, 0, 10, pool -> {
            Probe task = pool.submit();
            Probe next = pool.submit();
            race(pool::runWorkers, () -> pool.advance(10));
            pool.runWorkers();
            pool.advance(0);
            check(task.deliveries == 1 && next.deliveries == 1, "each delivered once");
            check(!next.interrupted || next.outcome() == Outcome.TIMED_OUT, "no interrupt for another's timeout");
            check(pool.engine.awaitIdle(0) && pool.engine.snapshot().active() == 0, "nothing is left");
        });
    }

    @Test
    void expiryAgainstCancelAndShutdown() {
        explore(1, 10, 0, pool -> {
            pool.submit();
            Probe queued = pool.submit();
            race(() -> pool.advance(10), () -> {
                pool.engine.cancel(queued, false);
                pool.engine.stop();
            });
            check(queued.deliveries == 1 && pool.engine.awaitIdle(0), "delivered once, with no later alarm");
        });
    }

    @Test
    void theTimersHandOffAgainstShutdown() {
        explore(1, 10, 0, pool -> {
            pool.submit();
            Probe expired = pool.submit();
            pool.skip(10);
            // Any step ends the overdue task, and leaves its delivery to the timer.
            pool.engine.snapshot();

            race(() -> pool.advance(0), pool.engine::stop);

            check(expired.outcome() == Outcome.EXPIRED && expired.deliveries == 1, "handed off once");
        });
    }

    @Test
    void reclaimingAPrefetchedTaskAgainstPickingItUp() {
        explore(2, pool -> {
            Probe first = pool.submit();
            Probe next = pool.submit();

            race(pool::runWorkers, () -> pool.engine.change(Scheduler::checkWorkers));
            pool.runWorkers();

            check(next.runs == 1 && next.outcome() == Outcome.SUCCEEDED, "it ran once");
            check(first.deliveries == 1 && next.deliveries == 1, "each delivered once");
            check(pool.engine.awaitIdle(0) && pool.engine.snapshot().active() == 0, "nothing is left");
        });
    }

    private static void explore(int effort, Consumer<ManualPool> scenario) {
        explore(effort, 0, 0, scenario);
    }

    private static void explore(int effort, long queueTimeout, long runTimeout, Consumer<ManualPool> scenario) {
        Lincheck.runConcurrentTest(
                effort * INTERLEAVINGS, () -> scenario.accept(new ManualPool(queueTimeout, runTimeout)));
    }

    private static void race(Runnable one, Runnable other) {
        Thread thread = new Thread(one);
        thread.start();
        other.run();
        join(thread);
    }

    private static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** AssertJ would add thousands of points at which to switch threads. */
    private static void check(boolean holds, String expectation) {
        if (!holds) {
            throw new AssertionError("Expected: " + expectation);
        }
    }
}
