package dev.pooled.runtime.engine;

import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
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
        engine = new Engine(settings, this, this::noThread, Runnable::run, null);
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
            if (workers.get(i).worker.state == Worker.State.SEARCHING) {
                work(workers.get(i));
            }
        }
    }

    void work(WorkerLoop loop) {
        loop.worker.thread = new ThreadState(loop.worker, engine);
        Worker.Order order;
        do {
            order = loop.step();
        } while (order == Worker.Order.RUN || order == Worker.Order.SPIN);
    }
}
