package dev.pooled.runtime.threads;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.runtime.base.Alarm;
import java.util.Arrays;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * A thread that rings alarms. There are a few for each pool, and each is used again and again. So neither setting one nor
 * waiting for one allocates, and they go on working while the heap is full.
 */
final class AlarmThread {

    private static final long RETRY_NANOS = MILLISECONDS.toNanos(20);

    private final LongSupplier clock;
    private final Consumer<Throwable> faults;
    private final Thread thread;
    private volatile Slot[] alarms = {};
    private volatile boolean closed;

    /** The consumer is told when an action begins to fail. */
    AlarmThread(LongSupplier clock, ThreadFactory threads, Consumer<Throwable> faults) {
        this.clock = clock;
        this.faults = faults;
        this.thread = threads.newThread(this::run);
    }

    AlarmThread start() {
        thread.start();
        return this;
    }

    /** If the action throws, it is run again shortly. */
    synchronized Alarm newAlarm(Runnable action) {
        Slot alarm = new Slot(action);
        Slot[] more = Arrays.copyOf(alarms, alarms.length + 1);
        more[alarms.length] = alarm;
        alarms = more;
        return alarm;
    }

    void close() {
        closed = true;
        thread.interrupt();
    }

    void awaitEnd(long nanos) throws InterruptedException {
        NANOSECONDS.timedJoin(thread, nanos);
    }

    private void run() {
        while (!closed) {
            long next = Alarm.NEVER;
            for (Slot alarm : alarms) {
                alarm.ringIfDue();
            }
            // An action may have parked, and so used up the unpark that told of an alarm.
            for (Slot alarm : alarms) {
                next = Math.min(next, alarm.due);
            }
            Thread.interrupted();
            if (!closed) {
                LockSupport.parkNanos(this, next - clock.getAsLong());
            }
        }
    }

    private final class Slot implements Alarm {

        private final Runnable action;

        /** Written under this object's monitor. */
        private volatile long due = NEVER;

        /** Whether the action's last run has failed, and that has been logged. */
        private boolean failing;

        Slot(Runnable action) {
            this.action = action;
        }

        @Override
        public void ringBy(long time) {
            if (time >= due) {
                return;
            }
            synchronized (this) {
                due = time < due ? time : due;
            }
            try {
                LockSupport.unpark(thread);
            } catch (StackOverflowError error) {
                // The alarm would look set to later callers, while the thread sleeps on.
                due = NEVER;
                throw error;
            }
        }

        @Override
        public boolean isSet() {
            return due != NEVER;
        }

        void ringIfDue() {
            if (due > clock.getAsLong()) {
                return;
            }
            synchronized (this) {
                due = NEVER;
            }
            try {
                action.run();
                failing = false;
            } catch (Throwable error) {
                ringBy(clock.getAsLong() + RETRY_NANOS);
                if (!failing) {
                    failing = true;
                    report(error);
                }
            }
        }

        @SuppressWarnings("EmptyCatch")
        private void report(Throwable error) {
            try {
                faults.accept(error);
            } catch (Throwable ignored) {
                // With a full heap even a constant message may be out of reach, and the thread has to go on.
            }
        }
    }
}
