package dev.pooled.runtime.engine;

import dev.pooled.runtime.scheduler.Worker;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;

/** Sets the workers going that the scheduler has picked, with no lock held: it wakes their threads, or starts them. */
final class WorkerStarter {

    /** Whether the last try at starting a thread failed. */
    volatile boolean lacksThreads;

    private final Engine engine;
    private final ThreadFactory threads;

    WorkerStarter(Engine engine, ThreadFactory threads) {
        this.engine = engine;
        this.threads = threads;
    }

    void wakeOrStart(Worker worker) {
        Thread thread = worker.thread();
        if (thread != null) {
            LockSupport.unpark(thread);
            return;
        }
        try {
            threads.newThread(new WorkerLoop(worker, engine)).start();
            lacksThreads = false;
        } catch (OutOfMemoryError | RuntimeException failure) {
            boolean first = !lacksThreads;
            lacksThreads = true;
            engine.change(rules -> rules.workers.failedToStart(worker));
            if (first) {
                engine.report("could not start a thread, and goes on with those that it has", failure);
            }
        }
    }
}
