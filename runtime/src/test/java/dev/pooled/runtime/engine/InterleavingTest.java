package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.TaskInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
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
            race(() -> pool.admission.submit(task), () -> abandoned.addAll(pool.engine.stop()));
            pool.runWorkers();

            check(task.settlements == 1 && task.runs == 0, "settled once, and not run after the stop");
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

            check(task.settlements == 1 && task.runs <= 1, "settled once");
            check(task.outcome() == (cancelled[0] ? Outcome.CANCELLED : Outcome.SUCCEEDED), "cancel tells the truth");
            check(next.runs == 1 && pool.interrupted != next, "the next task runs, uninterrupted");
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
            Worker retiring = pool.workers.get(0);
            // With no other thread alive, no interleavings are spent on the set-up.
            join(retiring.thread);
            pool.runWorkers();
            retiring.keepAliveOver = true;
            Probe task = new Probe();
            race(() -> pool.admission.submit(task), () -> pool.work(retiring));
            pool.runWorkers();

            check(task.runs == 1, "the task was not left behind");
        });
    }

    @Test
    void inboxAgainstTheEndOfASolo() {
        exploreSolo(3, (pool, soloist) -> {
            soloist.runTask();
            soloist.nextOrder();
            soloist.runTask();
            soloist.nextOrder();
            Probe task = new Probe();
            race(() -> pool.admission.submit(task), () -> pool.work(soloist));
            pool.runWorkers();

            check(task.runs == 1, "the task was not left behind");
        });
    }

    @Test
    void inboxAgainstTheLock() {
        exploreSolo(1, (pool, soloist) -> {
            Probe one = new Probe();
            Probe other = new Probe();
            race(() -> pool.admission.submit(one), () -> pool.admission.submit(other));
            pool.runWorkers();

            check(one.runs == 1 && other.runs == 1, "both ran, though the soloist is stuck");
        });
    }

    @Test
    void inboxAgainstCancel() {
        exploreSolo(1, (pool, soloist) -> {
            Probe task = new Probe();
            race(() -> pool.admission.submit(task), () -> pool.engine.cancel(task, false));
            check(pool.engine.snapshot().active() == 2, "its slot is free");
            pool.finishWith(soloist);

            check(task.settlements == 1 && task.runs == 0, "settled once, and not run");
            check(pool.engine.awaitIdle(0) && pool.engine.snapshot().submitted() == 4, "counted once");
        });
    }

    @Test
    void inboxAgainstShutdown() {
        exploreSolo(1, (pool, soloist) -> {
            Probe task = new Probe();
            race(() -> pool.admission.submit(task), pool.engine::stop);
            pool.finishWith(soloist);

            check(task.settlements == 1 && task.runs == 0, "settled once, and not run after the stop");
        });
    }

    private static void explore(int effort, Consumer<ManualPool> scenario) {
        Lincheck.runConcurrentTest(
                effort * INTERLEAVINGS, () -> scenario.accept(withoutAlarms(new PoolLimits(1, 1, 1))));
    }

    /** The inbox has room for one task. */
    private static void exploreSolo(int effort, BiConsumer<ManualPool, Worker> scenario) {
        Lincheck.runConcurrentTest(effort * INTERLEAVINGS, () -> {
            ManualPool pool = withoutAlarms(new PoolLimits(3, 3, 3));
            pool.submit();
            join(pool.workers.get(0).thread);
            pool.runWorkers();
            scenario.accept(pool, pool.beginSolo());
        });
    }

    private static ManualPool withoutAlarms(PoolLimits limits) {
        return new ManualPool(limits, 0) {
            @Override
            public Future<?> schedule(Runnable action, long delayNanos) {
                return null;
            }
        };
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
