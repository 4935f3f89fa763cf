package dev.pooled.runtime.engine;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What the scheduler knows of one of the pool's threads. {@link WorkerLoop} is what that thread runs. */
final class Worker extends IntrusiveList.Node<Worker> {

    enum State {
        /** It is starting, waking or spinning, and will look for a task without being told to. */
        SEARCHING,
        /** It is running a body, or has prefetched one. */
        RUNNING,
        /** It is delivering an outcome, which runs the callbacks of a future, and should soon be free. */
        DELIVERING,
        /** It is still delivering, so it is not expected back soon, but too many have been replaced already. */
        STUCK,
        /** It is still delivering, and no longer counts against {@code max-size}, so another thread can take its place. */
        REPLACED,
        /** It is parked until it is woken. */
        IDLE,
        /** It has left the pool. */
        GONE
    }

    /** What a worker is to do next. */
    enum Order {
        RUN,
        SPIN,
        PARK_FOR_KEEP_ALIVE,
        PARK,
        LEAVE
    }

    // Written under the engine's lock.

    /** Changed by {@link Workers} alone. */
    volatile State state = State.GONE;

    /** The body to run after {@link Order#RUN}. */
    @Nullable
    Run run;

    /** How many checks in a row have found it delivering the same outcome. */
    int checksInDelivery;

    /** Each task earns one spin. */
    boolean maySpin;

    // Written by the worker's own thread.

    /** Null until its thread is running. */
    volatile @Nullable ThreadState thread;

    boolean keepAliveOver;

    // Passed between its own thread and a step of any thread.

    /** The run that {@link Prefetch} has started. It belongs to whoever takes it from here: the worker, or the pool. */
    final AtomicReference<@Nullable Run> prefetched = new AtomicReference<>();

    /** The task whose outcome it has just delivered. A later step takes note of that, which saves a step of its own. */
    @Nullable
    Task delivered;

    /** Whether it is delivering, and still counts against {@code max-size}. */
    boolean isDelivering() {
        return state == State.DELIVERING || state == State.STUCK;
    }
}
