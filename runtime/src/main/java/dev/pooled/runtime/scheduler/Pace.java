package dev.pooled.runtime.scheduler;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

/** Whether a pool's tasks are brief. Written under the lock, and read without it as a hint. */
public final class Pace {

    /** A task that is this brief is over sooner than a thread is parked and woken. */
    public static final long BRIEF_NANOS = MICROSECONDS.toNanos(20);

    private boolean brief;

    /** Writes only on a change, because a write takes the cache line from every caller that is spinning. */
    void record(long runNanos) {
        if (brief != (runNanos < BRIEF_NANOS)) {
            brief = !brief;
        }
    }

    /** Whether the last task was brief. */
    public boolean isBrief() {
        return brief;
    }
}
