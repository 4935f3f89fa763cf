package dev.pooled.runtime.scheduler;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The waiters that have been released, and those that wait for the pool to be idle. */
public final class Waiters {

    private final List<Waiter> forIdle = new ArrayList<>();
    private @Nullable Waiter released;

    void release(@Nullable Waiter waiter) {
        if (waiter != null && !waiter.released) {
            waiter.next = released;
            waiter.released = true;
            released = waiter;
        }
    }

    /** The released waiters, linked, for the engine to unpark once it has let go of the lock. */
    @Nullable
    public Waiter takeReleased() {
        Waiter first = released;
        if (first != null) {
            released = null;
        }
        return first;
    }

    public void addForIdle(Waiter waiter) {
        forIdle.add(waiter);
    }

    public void removeForIdle(Waiter waiter) {
        forIdle.remove(waiter);
    }

    boolean anyForIdle() {
        return !forIdle.isEmpty();
    }

    void releaseForIdle() {
        for (Waiter waiter : forIdle) {
            release(waiter);
        }
        forIdle.clear();
    }
}
