package dev.pooled.runtime.engine;

import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.scheduler.EngineSettings;
import dev.pooled.runtime.scheduler.Internals;
import dev.pooled.runtime.scheduler.Worker;
import java.util.ArrayList;
import java.util.List;

/**
 * An engine whose workers' threads do nothing. A test moves each worker on by hand, so that one that is parked for good
 * shows as a task that never ran rather than as a hang.
 */
class ManualPool extends FakeHost {

    final List<WorkerLoop> workers = new ArrayList<>();
    final Engine engine;

    ManualPool(long queueTimeout, long runTimeout) {
        EngineSettings settings = new EngineSettings(
                "test",
                new PoolLimits(1, 1, 1),
                RejectionPolicy.ABORT,
                false,
                false,
                1,
                true,
                queueTimeout,
                runTimeout,
                9,
                Rig.DEFAULT_SCHEDULING);
        engine = new Engine(settings, this, new WaitGraph(), this::noThread, Runnable::run, null);
    }

    private Thread noThread(Runnable work) {
        synchronized (workers) {
            workers.add((WorkerLoop) work);
        }
        return new Thread("does nothing");
    }

    Probe submit() {
        Probe task = new Probe();
        engine.submit(task);
        return task;
    }

    /** Moves on the workers that have been told to look for work, and only those. */
    void runWorkers() {
        for (int i = 0; i < workers.size(); i++) {
            if (Internals.isSearching(workers.get(i).worker)) {
                work(workers.get(i));
            }
        }
    }

    void work(WorkerLoop loop) {
        ThreadState thread = loop.attach();
        try {
            Worker.Order order;
            do {
                order = loop.step();
            } while (order == Worker.Order.RUN || order == Worker.Order.SPIN);
        } finally {
            thread.exit();
        }
    }
}
