package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.scheduler.Scheduler;
import dev.pooled.runtime.scheduler.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Has Lincheck try the interleavings of the engine's races. */
class InterleavingTest {

    @Test
    void submitAgainstShutdown() {
        explore(pool -> {
            Probe task = new Probe();
            List<TaskInfo> abandoned = new ArrayList<>();
            return new Race(() -> pool.engine.submit(task), () -> abandoned.addAll(pool.engine.stop()), () -> {
                pool.runWorkers();

                check(task.deliveries == 1 && task.runs == 0, "delivered once, and not run after the stop");
                check(
                        task.outcome() == (abandoned.isEmpty() ? Outcome.REJECTED : Outcome.ABANDONED),
                        "refused, or listed");
            });
        });
    }

    @Test
    void cancelAgainstStartAndFinish() {
        explore(pool -> {
            Probe task = pool.submit();
            Probe next = pool.submit();
            boolean[] cancelled = new boolean[1];
            return new Race(pool::runWorkers, () -> cancelled[0] = pool.engine.cancel(task, true), () -> {
                pool.runWorkers();

                check(task.deliveries == 1 && task.runs <= 1, "delivered once");
                check(
                        task.outcome() == (cancelled[0] ? Outcome.CANCELLED : Outcome.SUCCEEDED),
                        "cancel tells the truth");
                check(next.runs == 1 && !next.interrupted, "the next task runs, uninterrupted");
                check(pool.engine.snapshot().active() == 0, "the slot is free");
            });
        });
    }

    @Test
    void resizeAgainstSubmit() {
        explore(pool -> {
            pool.submit();
            return new Race(pool::submit, () -> pool.engine.resize(new PoolLimits(2, 2, 0)), () -> {
                Snapshot stats = pool.engine.snapshot();
                check(stats.active() == 2 && stats.queued() == 0, "both tasks have a slot");
                pool.runWorkers();
                check(pool.engine.snapshot().count(Outcome.SUCCEEDED) == 2, "both ran");
            });
        });
    }

    @Test
    void aRetiringWorkerAgainstSubmit() {
        explore(pool -> {
            pool.submit();
            WorkerLoop retiring = pool.workers.get(0);
            pool.runWorkers();
            retiring.keepAliveOver = true;
            Probe task = new Probe();
            return new Race(() -> pool.engine.submit(task), () -> pool.work(retiring), () -> {
                pool.runWorkers();

                check(task.runs == 1, "the task was not left behind");
            });
        });
    }

    @Test
    void expiryAgainstStart() {
        explore(10, 0, pool -> {
            pool.submit();
            Probe queued = pool.submit();
            return new Race(pool::runWorkers, () -> pool.advance(10), () -> {
                pool.runWorkers();
                pool.advance(0);
                check(queued.deliveries == 1, "delivered once");
                check(queued.outcome() == (queued.runs == 0 ? Outcome.EXPIRED : Outcome.SUCCEEDED), "expired, or ran");
                check(pool.engine.awaitIdle(0), "nothing is left");
            });
        });
    }

    @Test
    void aRingingAlarmAgainstANewDeadline() {
        explore(10, 0, pool -> {
            pool.submit();
            // This leaves an alarm set for a task that is gone.
            pool.engine.cancel(pool.submit(), false);
            pool.skip(10);
            Probe task = new Probe();
            return new Race(() -> pool.engine.submit(task), () -> pool.advance(0), () -> {
                pool.advance(10);
                check(task.outcome() == Outcome.EXPIRED && task.deliveries == 1, "the new deadline has an alarm");
            });
        });
    }

    @Test
    void timeoutAgainstFinish() {
        explore(0, 10, pool -> {
            Probe task = pool.submit();
            Probe next = pool.submit();
            return new Race(pool::runWorkers, () -> pool.advance(10), () -> {
                pool.runWorkers();
                pool.advance(0);
                check(task.deliveries == 1 && next.deliveries == 1, "each delivered once");
                check(!next.interrupted || next.outcome() == Outcome.TIMED_OUT, "no interrupt for another's timeout");
                check(pool.engine.awaitIdle(0) && pool.engine.snapshot().active() == 0, "nothing is left");
            });
        });
    }

    @Test
    void expiryAgainstCancelAndShutdown() {
        explore(10, 0, pool -> {
            pool.submit();
            Probe queued = pool.submit();
            return new Race(
                    () -> pool.advance(10),
                    () -> {
                        pool.engine.cancel(queued, false);
                        pool.engine.stop();
                    },
                    () -> {
                        check(
                                queued.deliveries == 1 && pool.engine.awaitIdle(0),
                                "delivered once, with no later alarm");
                    });
        });
    }

    @Test
    void theTimersHandOffAgainstShutdown() {
        explore(10, 0, pool -> {
            pool.submit();
            Probe expired = pool.submit();
            pool.skip(10);
            // Any step ends the overdue task, and leaves its delivery to the timer.
            pool.engine.snapshot();

            return new Race(() -> pool.advance(0), pool.engine::stop, () -> {
                check(expired.outcome() == Outcome.EXPIRED && expired.deliveries == 1, "handed off once");
            });
        });
    }

    @Test
    void reclaimingAPrefetchedTaskAgainstPickingItUp() {
        explore(pool -> {
            Probe first = pool.submit();
            Probe next = pool.submit();

            return new Race(pool::runWorkers, () -> pool.engine.change(Scheduler::check), () -> {
                pool.runWorkers();

                check(next.runs == 1 && next.outcome() == Outcome.SUCCEEDED, "it ran once");
                check(first.deliveries == 1 && next.deliveries == 1, "each delivered once");
                check(pool.engine.awaitIdle(0) && pool.engine.snapshot().active() == 0, "nothing is left");
            });
        });
    }

    private static void explore(Function<ManualPool, Race> race) {
        explore(0, 0, race);
    }

    private static void explore(long queueTimeout, long runTimeout, Function<ManualPool, Race> race) {
        Race.explore(() -> race.apply(new ManualPool(queueTimeout, runTimeout)));
    }

    /** AssertJ would add thousands of points at which to switch threads. */
    private static void check(boolean holds, String expectation) {
        if (!holds) {
            throw new AssertionError("Expected: " + expectation);
        }
    }
}
