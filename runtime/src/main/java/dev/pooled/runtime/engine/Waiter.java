package dev.pooled.runtime.engine;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A thread that is parked until the scheduler releases it: a blocked submitter, or a caller of {@code awaitIdle}. */
final class Waiter {

    private final Thread thread = Thread.currentThread();

    volatile boolean released;

    /** The waiter that was released before this one, in the same step. */
    @Nullable
    Waiter next;

    /** Unparks a waiter and those linked to it. */
    static void wakeAll(@Nullable Waiter first) {
        for (Waiter waiter = first; waiter != null; waiter = waiter.next) {
            LockSupport.unpark(waiter.thread);
        }
    }

    /** Waits in real time. Returns false if that ran out, or if the thread is interrupted, which it stays. */
    boolean await(long nanos) {
        long start = System.nanoTime();
        for (long left = nanos;
                !released && left > 0 && !thread.isInterrupted();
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
