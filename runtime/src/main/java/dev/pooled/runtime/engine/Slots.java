package dev.pooled.runtime.engine;

import dev.pooled.PoolLimits;
import org.jspecify.annotations.Nullable;

/**
 * The admission rules: which tasks may run, which queue and which do not fit. A slot is the right to one of the pool's
 * threads. Guarded by the pool's lock.
 */
final class Slots {

    /** Tasks that hold a slot and have not been picked up by a thread yet. */
    final TaskList ready = new TaskList();

    final TaskQueue queue = new TaskQueue();

    /** Tasks whose submitters wait for room. */
    final TaskList blocked = new TaskList();

    private final boolean threadsFirst;
    private PoolLimits limits;
    private int taken;

    Slots(EngineSettings settings) {
        this.threadsFirst = settings.threadsFirst();
        this.limits = settings.limits();
    }

    PoolLimits limits() {
        return limits;
    }

    /** The tasks that are ready or running. */
    int taken() {
        return taken;
    }

    /** How many more tasks would make the pool half full. Negative if it is past that. */
    int roomToHalfFull() {
        return (limits.maxSize() + limits.queueCapacity()) / 2 - taken - queue.size();
    }

    boolean belowMax() {
        return taken < limits.maxSize();
    }

    /** Whether a task would run without trying the queue first: on an idle thread, or on a new core thread. */
    boolean hasFree(int threads) {
        return belowMax() && (threadsFirst || taken < Math.max(threads, Math.max(limits.coreSize(), 1)));
    }

    /** A free slot, then the queue, then growth up to the maximum. Returns false if the pool is full. */
    boolean admit(Task task, int threads) {
        if (!hasFree(threads) && queue.size() < limits.queueCapacity()) {
            queue.add(task);
        } else if (belowMax()) {
            grant(task);
        } else {
            return false;
        }
        return true;
    }

    void grant(Task task) {
        taken++;
        ready.add(task);
    }

    void release() {
        taken--;
    }

    /** The queued task that is entitled to a slot now, if any. */
    @Nullable
    Task nextInLine(int threads, boolean growToMax) {
        Task oldest = queue.oldest();
        if (oldest == null || !belowMax()) {
            return null;
        }
        return growToMax || hasFree(threads) || queue.size() > limits.queueCapacity() ? oldest : null;
    }

    void resize(PoolLimits limits) {
        this.limits = limits;
    }
}
