package dev.pooled.runtime.scheduler;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One of the pool's threads. The public methods are for use between steps, with no lock held. */
public final class Worker extends IntrusiveList.Node<Worker> {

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
    public enum Order {
        RUN,
        SPIN,
        PARK_FOR_KEEP_ALIVE,
        PARK,
        LEAVE
    }

    // Written under the lock.

    /** Changed by {@link Workers} alone. */
    volatile State state = State.GONE;

    /** The body to run after {@link Order#RUN}. */
    @Nullable
    Run run;

    /** How many checks in a row have found it delivering the same outcome. */
    int checksInDelivery;

    /** Each task earns one spin. */
    boolean maySpin;

    // Passed between its own thread and a step of any thread.

    /** Null until its thread is running. */
    volatile @Nullable Thread thread;

    /** The run that {@link Prefetch} has started. It belongs to whoever takes it from here: the worker, or the pool. */
    final AtomicReference<@Nullable Run> prefetched = new AtomicReference<>();

    /** The task whose outcome it has just delivered. A later step takes note of that, which saves a step of its own. */
    @Nullable
    Task delivered;

    /** The body that the thread is in, and so the only one that may interrupt it. */
    @GuardedBy("this")
    private @Nullable Run interruptible;

    /** Called first on its new thread. */
    public void attach() {
        thread = Thread.currentThread();
    }

    /** Null until it has one. */
    public @Nullable Thread thread() {
        return thread;
    }

    public boolean isIdle() {
        return state == State.IDLE;
    }

    /** Takes the run that goes with {@link Order#RUN}. */
    public Run takeRun() {
        Run taken = requireNonNull(run);
        run = null;
        return taken;
    }

    public boolean hasPrefetched() {
        return prefetched.get() != null;
    }

    public @Nullable Run takePrefetched() {
        return prefetched.getAndSet(null);
    }

    public void hasDelivered(Task task) {
        delivered = task;
    }

    /**
     * Passes the right to interrupt the thread from one body to another, or to none. Call it on that thread.
     *
     * @return whether the thread had been interrupted before, which it no longer is
     */
    public synchronized boolean switchTo(@Nullable Run next) {
        interruptible = next;
        boolean interrupted = Thread.interrupted();
        if (next != null && next.interruptPending) {
            next.interruptPending = false;
            next.thread.interrupt();
        }
        return interrupted;
    }

    /** Interrupts a body now, or when the thread gets back to it. */
    synchronized void interrupt(Run target) {
        if (interruptible == target) {
            target.thread.interrupt();
        } else {
            target.interruptPending = true;
        }
    }

    /** Whether it is delivering, and still counts against {@code max-size}. */
    boolean isDelivering() {
        return state == State.DELIVERING || state == State.STUCK;
    }

    Run newRun(Task task) {
        return new Run(task, requireNonNull(thread), this, true);
    }
}
