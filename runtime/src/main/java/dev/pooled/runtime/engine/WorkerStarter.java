package dev.pooled.runtime.engine;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;

/** Sets the workers going that {@link Workers} has picked, with no lock held: it wakes their threads, or starts them. */
final class WorkerStarter {

    private final Engine engine;
    private final EngineSettings settings;
    private final Host host;
    private final ThreadFactory threads;
    private final Runner runner;

    private volatile boolean lacksThreads;

    WorkerStarter(Engine engine, EngineSettings settings, Host host, ThreadFactory threads, Runner runner) {
        this.engine = engine;
        this.settings = settings;
        this.host = host;
        this.threads = threads;
        this.runner = runner;
    }

    void wakeOrStart(Worker worker) {
        ThreadState thread = worker.thread;
        if (thread != null) {
            LockSupport.unpark(thread.thread);
            return;
        }
        try {
            threads.newThread(new WorkerLoop(worker, engine, runner, host, settings.keepAlive()))
                    .start();
            if (lacksThreads) {
                lacksThreads = false;
            }
        } catch (OutOfMemoryError | RuntimeException failure) {
            boolean first = !lacksThreads;
            lacksThreads = true;
            engine.change(rules -> rules.workers.failedToStart(worker));
            if (first) {
                host.report(
                        "Pool " + settings.pool() + " could not start a thread, and goes on with those that it has",
                        failure);
            }
        }
    }

    /** Whether the last try at starting a thread failed. */
    boolean lacksThreads() {
        return lacksThreads;
    }
}
