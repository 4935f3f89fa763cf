package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.locks.LockSupport;

/** What a worker's thread does: it asks for a task, runs it, and waits when there is none. */
final class WorkerLoop implements Runnable {

    private static final long PAUSE_AFTER_ERROR_NANOS = MILLISECONDS.toNanos(10);

    final Worker worker;

    private final Engine engine;
    private final Runner runner;
    private final Host host;
    private final long keepAlive;

    WorkerLoop(Worker worker, Engine engine, Runner runner, Host host, long keepAlive) {
        this.worker = worker;
        this.engine = engine;
        this.runner = runner;
        this.host = host;
        this.keepAlive = keepAlive;
    }

    @Override
    public void run() {
        while (true) {
            try {
                if (worker.thread == null) {
                    worker.thread = ThreadState.installFor(worker, engine);
                }
                switch (step()) {
                    case RUN -> {}
                    case SPIN -> engine.spinForReadyTask();
                    case PARK_FOR_KEEP_ALIVE -> park(keepAlive);
                    case PARK -> park(Long.MAX_VALUE);
                    case LEAVE -> {
                        return;
                    }
                }
            } catch (Throwable error) {
                // Most likely the heap is full. The thread stays, because it might not be possible to start another.
                engine.damaged = true;
                LockSupport.parkNanos(PAUSE_AFTER_ERROR_NANOS);
            }
        }
    }

    /** Runs the task that it has prefetched. Otherwise it asks for an order, and carries that out if it is to run a task. */
    Worker.Order step() {
        Run run = worker.prefetched.getAndSet(null);
        if (run == null) {
            Worker.Order order = engine.update(worker, Scheduler::next);
            worker.keepAliveOver = false;
            if (order != Worker.Order.RUN) {
                return order;
            }
            run = requireNonNull(worker.run);
            worker.run = null;
        }
        if (runner.runOnWorker(run)) {
            worker.delivered = run.task;
        }
        return Worker.Order.RUN;
    }

    private void park(long nanos) {
        long start = host.now();
        for (long left = nanos; worker.state == Worker.State.IDLE; left = nanos - (host.now() - start)) {
            if (left <= 0) {
                worker.keepAliveOver = true;
                return;
            }
            Thread.interrupted();
            if (nanos == Long.MAX_VALUE) {
                LockSupport.park(worker);
            } else {
                LockSupport.parkNanos(worker, left);
            }
        }
    }
}
