package dev.pooled.runtime.engine;

import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * An engine whose workers' threads do nothing. A test moves each worker on by hand, so that one that is parked for good
 * shows as a task that never ran rather than as a hang.
 */
class ManualPool extends FakeHost {

    final List<Worker> workers = new ArrayList<>();
    final Engine engine;
    final Admission admission;
    Task interrupted;

    private final Set<Worker> gone = new HashSet<>();

    ManualPool(PoolLimits limits, long queueTimeout) {
        engine = new Engine(
                new EngineSettings("test", limits, RejectionPolicy.ABORT, false, false, 1, true, queueTimeout, 0),
                this,
                this::noThread);
        admission = new Admission(engine, null);
    }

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

    /** Leaves the first worker in a solo, with one task taken but not yet run, and one ready. */
    Worker beginSolo() {
        // One impossibly quick task stands in for a long run of tiny ones.
        engine.state.pace.record(-Pace.TINY_STREAK * Pace.TINY_NANOS);
        submit();
        submit();
        Worker soloist = workers.get(0);
        soloist.nextOrder();
        return soloist;
    }

    /** Runs the task that a worker has taken, and then all that it and the summoned workers find. */
    void finishWith(Worker worker) {
        worker.runTask();
        work(worker);
        runWorkers();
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
}
