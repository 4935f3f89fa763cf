package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One of a pool's threads: it takes a task, runs it, and waits when there is none. */
final class Worker implements Runnable {

    enum State {
        /** It will look for a task without being told to. */
        SEARCHING,
        /** It runs a task, or the callbacks on that task's future. */
        BUSY,
        /** It is parked until summoned. */
        IDLE,
        /** It no longer counts as one of the pool's threads. */
        DISMISSED
    }

    /** What a worker is to do next. */
    enum Order {
        RUN,
        SPIN,
        PARK_FOR_KEEP_ALIVE,
        PARK,
        LEAVE
    }

    private final Engine engine;
    private final ThreadFactory threads;

    // Written under the engine's lock.
    volatile State state = State.BUSY;
    volatile @Nullable Thread thread;

    @Nullable
    Task task;

    // Used by this worker's thread alone.
    boolean settledTask;
    boolean maySpin;
    boolean keepAliveOver;

    Worker(Engine engine, ThreadFactory threads) {
        this.engine = engine;
        this.threads = threads;
    }

    /** Wakes this worker's thread, or starts it. Throws if the system has no thread to give. */
    void rouse() {
        Thread own = thread;
        if (own == null) {
            own = threads.newThread(this);
            thread = own;
            own.start();
        } else {
            LockSupport.unpark(own);
        }
    }

    @Override
    public void run() {
        Nesting.becomeWorkerOf(engine);
        while (true) {
            switch (engine.nextOrder(this)) {
                case RUN -> runTask();
                case SPIN -> engine.spinForTask();
                case PARK_FOR_KEEP_ALIVE -> park(engine.settings.keepAlive());
                case PARK -> park(Long.MAX_VALUE);
                case LEAVE -> {
                    return;
                }
            }
        }
    }

    void runTask() {
        // A callback of the previous task may have left the flag set.
        Thread.interrupted();
        keepAliveOver = false;
        settledTask = engine.execution.run(requireNonNull(task), this);
        maySpin = true;
    }

    private void park(long nanos) {
        long start = engine.host.now();
        for (long left = nanos; state == State.IDLE; left = nanos - (engine.host.now() - start)) {
            if (left <= 0) {
                keepAliveOver = true;
                return;
            }
            Thread.interrupted();
            if (nanos == Long.MAX_VALUE) {
                LockSupport.park(this);
            } else {
                LockSupport.parkNanos(this, left);
            }
        }
    }
}
