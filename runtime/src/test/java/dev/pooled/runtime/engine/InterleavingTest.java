package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskInfo;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Test;

/**
 * Has Lincheck try the interleavings of the engine's races. A worker's thread does nothing here: a test moves each one on
 * by hand, so that a worker that is parked for good shows as a task that never ran rather than as a hang.
 */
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

    private static void explore(int effort, Consumer<ManualPool> scenario) {
        Lincheck.runConcurrentTest(effort * INTERLEAVINGS, () -> scenario.accept(new ManualPool()));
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

    private static final class ManualPool extends FakeHost {

        final List<Worker> workers = new ArrayList<>();
        final Set<Worker> gone = new HashSet<>();
        final Engine engine = new Engine(
                new EngineSettings("test", new PoolLimits(1, 1, 1), RejectionPolicy.ABORT, false, false, 1, true, 0, 0),
                this,
                this::noThread);
        final Admission admission = new Admission(engine, null);
        Task interrupted;

        private Thread noThread(Runnable work) {
            Worker worker = (Worker) work;
            synchronized (workers) {
                workers.add(worker);
            }
            return new Thread("does nothing") {
                @Override
                public void interrupt() {
                    interrupted = worker.task;
                }
            };
        }

        Probe submit() {
            Probe task = new Probe();
            admission.submit(task);
            return task;
        }

        /** Moves on the workers that have been told to look for work, and only those. */
        void runWorkers() {
            for (int i = 0; i < workers.size(); i++) {
                Worker worker = workers.get(i);
                if (worker.duty == Worker.Duty.SEARCHING && !gone.contains(worker)) {
                    work(worker);
                }
            }
        }

        void work(Worker worker) {
            Worker.Order order;
            do {
                order = worker.nextOrder();
                if (order == Worker.Order.RUN) {
                    worker.runTask();
                }
            } while (order == Worker.Order.RUN || order == Worker.Order.SPIN);
            if (order == Worker.Order.LEAVE) {
                gone.add(worker);
            }
        }

        @Override
        public Future<?> schedule(Runnable action, long delayNanos) {
            return null;
        }
    }

    private static final class Probe extends Task {

        int runs;
        int settlements;

        @Override
        public Kind kind() {
            return Kind.RESULT;
        }

        @Override
        protected TaskInfo describe(boolean started) {
            return new TaskInfo("test", "Probe#run", List.of(), started);
        }

        @Override
        protected Object run(boolean borrowedThread) {
            return ++runs;
        }

        @Override
        protected void ran(long waitNanos, long runNanos) {}

        @Override
        protected synchronized void settle(Outcome outcome, Object result) {
            settlements++;
        }
    }
}
