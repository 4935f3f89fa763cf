package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.pooled.runtime.scheduler.Run;
import dev.pooled.runtime.scheduler.Worker;
import java.util.concurrent.locks.LockSupport;

/** What a worker's thread does: it asks for a task, runs it, and waits when there is none. */
final class WorkerLoop implements Runnable {

    private static final long PAUSE_AFTER_ERROR_NANOS = MILLISECONDS.toNanos(10);

    final Worker worker;
    private final Engine engine;
    boolean keepAliveOver;

    WorkerLoop(Worker worker, Engine engine) {
        this.worker = worker;
        this.engine = engine;
    }

    @Override
    public void run() {
        while (true) {
            try {
                if (worker.thread() == null) {
                    attach();
                }
                switch (step()) {
                    case RUN -> {}
                    case SPIN -> engine.spinForReadyTask();
                    case PARK_FOR_KEEP_ALIVE -> park(engine.settings.keepAlive());
                    case PARK -> park(Long.MAX_VALUE);
                    case LEAVE -> {
                        return;
                    }
                }
            } catch (Throwable error) {
                // Most likely the heap is full. The thread stays, because it might not be possible to start another.
                engine.fault = error;
                LockSupport.parkNanos(PAUSE_AFTER_ERROR_NANOS);
            }
        }
    }

    ThreadState attach() {
        ThreadState thread = new ThreadState(worker, engine);
        thread.enter();
        worker.attach();
        return thread;
    }

    /** Runs the task that it has prefetched. Otherwise it asks for an order, and carries that out if it is to run a task. */
    Worker.Order step() {
        Run run = worker.takePrefetched();
        if (run == null) {
            Worker.Order order =
                    engine.update(this, (rules, loop) -> rules.execution.next(loop.worker, loop.keepAliveOver));
            keepAliveOver = false;
            if (order != Worker.Order.RUN) {
                return order;
            }
            run = worker.takeRun();
        }
        try {
            if (engine.runner.runAndDeliver(run, ThreadState.current())) {
                worker.hasDelivered(run.task);
            }
        } catch (Throwable error) {
            run.error = error;
            throw error;
        }
        return Worker.Order.RUN;
    }

    private void park(long nanos) {
        long start = engine.host.now();
        for (long left = nanos; worker.isIdle(); left = nanos - (engine.host.now() - start)) {
            if (left <= 0) {
                keepAliveOver = true;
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
