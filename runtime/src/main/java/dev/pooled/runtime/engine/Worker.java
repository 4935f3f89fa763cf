package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One of a pool's threads: it takes a task, runs it, and waits when there is none. */
final class Worker implements Runnable {

    enum Duty {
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

    final PoolState state;

    private final ThreadFactory threads;
    private final Spinner spinner;

    // Written under the pool's lock.
    volatile Duty duty = Duty.BUSY;
    volatile @Nullable Thread thread;

    @Nullable
    Task task;

    int place;

    // Used by this worker's thread alone.
    private boolean settledTask;
    private boolean spun;

    /** Each task earns one spin. */
    boolean maySpin;

    boolean keepAliveOver;

    Worker(PoolState state, ThreadFactory threads, Spinner spinner) {
        this.state = state;
        this.spinner = spinner;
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
        Nesting.become(this);
        while (true) {
            Order order = nextOrder();
            spun = order == Order.SPIN;
            switch (order) {
                case RUN -> runTask();
                case SPIN -> spinner.await(state, pool -> !pool.slots.ready.isEmpty() || pool.inbox.hasTasks());
                case PARK_FOR_KEEP_ALIVE -> park(state.settings.keepAlive());
                case PARK -> park(Long.MAX_VALUE);
                case LEAVE -> {
                    return;
                }
            }
        }
    }

    Order nextOrder() {
        Worker summoned;
        synchronized (state) {
            if (settledTask) {
                settledTask = false;
                state.closeOne();
            }
            if (duty == Duty.DISMISSED) {
                return Order.LEAVE;
            }
            state.crew.arrive(this);
            state.refill(false);
            if (state.solo.isPlayedBy(this) && !state.solo.takeTurn()) {
                if (maySpin) {
                    maySpin = false;
                    return Order.SPIN;
                }
                state.solo.end();
            }
            Task task = state.slots.ready.first();
            if (task == null) {
                // A second spinner would compete with the soloist.
                maySpin &= !state.solo.isOn();
                return state.crew.stand(this, state.phase == PoolState.Phase.STOPPED);
            }
            TaskList.unlink(task);
            task.started = true;
            task.onWorker = true;
            task.thread = thread;
            this.task = task;
            state.watchdog.taskTaken();
            if (spun || !state.slots.ready.isEmpty()) {
                state.solo.beginIfTasksAreTiny(this);
            }
            summoned = state.followUp();
        }
        state.rouse(summoned);
        return Order.RUN;
    }

    void runTask() {
        // A callback of the previous task may have left the flag set.
        Thread.interrupted();
        keepAliveOver = false;
        settledTask = state.execution.run(requireNonNull(task), this);
        maySpin = true;
    }

    private void park(long nanos) {
        long start = state.host.now();
        for (long left = nanos; duty == Duty.IDLE; left = nanos - (state.host.now() - start)) {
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
