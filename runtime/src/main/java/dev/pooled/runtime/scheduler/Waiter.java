package dev.pooled.runtime.scheduler;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A thread that is parked until the scheduler releases it: a blocked submitter, or a caller of {@code awaitIdle}. */
public final class Waiter {

    private final Thread thread = Thread.currentThread();

    volatile boolean released;

    /** Set when it has to stop waiting without having been released, because its wait is part of a cycle. */
    volatile boolean excused;

    /** The waiter that was released before this one, in the same step. */
    @Nullable
    Waiter next;

    public boolean isReleased() {
        return released;
    }

    /** Whether it has been excused since this was last asked. */
    public boolean takeExcuse() {
        boolean was = excused;
        excused = false;
        return was;
    }

    /** Unparks a waiter and those linked to it. */
    public static void wakeAll(@Nullable Waiter first) {
        for (Waiter waiter = first; waiter != null; waiter = waiter.next) {
            LockSupport.unpark(waiter.thread);
        }
    }

    public void excuse() {
        excused = true;
        LockSupport.unpark(thread);
    }

    /** Waits in real time. Returns false if that ran out, if it was excused, or if the thread is interrupted, which it stays. */
    public boolean await(long nanos) {
        long start = System.nanoTime();
        for (long left = nanos;
                !released && !excused && left > 0 && !thread.isInterrupted();
                left = nanos - (System.nanoTime() - start)) {
            if (nanos == Long.MAX_VALUE) {
                LockSupport.park(this);
            } else {
                LockSupport.parkNanos(this, left);
            }
        }
        return released;
    }
}
