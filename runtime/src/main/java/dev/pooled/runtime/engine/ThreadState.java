package dev.pooled.runtime.engine;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** What the pools are doing on one thread. A worker always has one; any other thread only while it works for a pool. */
final class ThreadState {

    private static final ThreadLocal<@Nullable ThreadState> CURRENT = new ThreadLocal<>();

    final Thread thread = Thread.currentThread();

    /** Null if the thread is not a pool's. */
    final @Nullable Worker worker;

    private final @Nullable Engine engine;

    /** The task on whose behalf the thread is working. If there is one, all that the thread submits is follow-up work. */
    @Nullable
    Origin origin;

    /** The innermost body on the thread's stack. */
    @Nullable
    Run innermost;

    // How many of each are on the thread's stack, besides the body that has the worker's slot.
    int bodies;
    int stages;
    int deliveries;

    private int entries;

    /** What was too deep on the stack to be done at once. Null until there is any. */
    private @Nullable Queue<Runnable> postponed;

    private boolean runningPostponed;

    /** The body that the thread is in, and so the only one that may interrupt it. Written under this object's monitor. */
    private @Nullable Run run;

    ThreadState(@Nullable Worker worker, @Nullable Engine engine) {
        this.worker = worker;
        this.engine = engine;
    }

    static ThreadState installFor(Worker worker, Engine engine) {
        ThreadState state = new ThreadState(worker, engine);
        state.enter();
        return state;
    }

    static @Nullable ThreadState current() {
        return CURRENT.get();
    }

    /** A new one becomes the current one at {@link #enter}. */
    static ThreadState currentOrNew() {
        ThreadState state = CURRENT.get();
        return state == null ? new ThreadState(null, null) : state;
    }

    static @Nullable Origin originOf(@Nullable ThreadState state) {
        Origin origin = state == null ? null : state.origin;
        return origin == null || origin.hasLapsed() ? null : origin;
    }

    /** Whether the thread is working for a task that holds a key, and so keeps any other task of that key from starting. */
    static boolean holdsKey(@Nullable ThreadState state, Lane lane) {
        Origin origin = originOf(state);
        boolean holds = origin != null && origin.holds(lane);
        for (Run run = state == null ? null : state.innermost; run != null && !holds; run = run.outer) {
            Task parent = run.task.options().parent();
            holds = (parent == null ? run.task : parent).lane == lane;
        }
        return holds;
    }

    /** Null unless the thread is a worker of this very engine. */
    static @Nullable Worker workerOf(@Nullable ThreadState state, Engine engine) {
        return state != null && state.engine == engine ? state.worker : null;
    }

    @Nullable
    Engine engine() {
        return engine;
    }

    void enter() {
        if (entries == 0) {
            CURRENT.set(this);
        }
        entries++;
    }

    void exit() {
        if (--entries == 0) {
            // Removing the entry would cost more than a tiny task does.
            CURRENT.set(null);
        }
    }

    /** Whether one more body would risk overflowing the stack. */
    boolean isTooDeep() {
        return bodies >= Bounds.NESTED_BODIES || stages >= Bounds.NESTED_STAGES;
    }

    /** Has an action run when the current nested body has returned, unless too many are waiting for that. */
    void postpone(Runnable action) {
        if (postponed == null) {
            postponed = new ArrayDeque<>();
        }
        if (bodies > 0 && postponed.size() < Bounds.DEFERRED_TASKS) {
            postponed.add(action);
        }
    }

    /** Runs the postponed actions in a loop, so that a chain of them needs no more stack than one. */
    void runPostponed() {
        if (postponed == null || runningPostponed || isTooDeep()) {
            return;
        }
        runningPostponed = true;
        try {
            for (Runnable action = postponed.poll(); action != null; action = postponed.poll()) {
                action.run();
            }
        } finally {
            runningPostponed = false;
        }
    }

    /** Call on this thread only. */
    @Nullable
    Run currentRun() {
        return run;
    }

    /**
     * Passes the right to interrupt a worker from one body to another, or to none.
     *
     * @return whether the worker had been interrupted before, which it no longer is
     */
    synchronized boolean switchTo(@Nullable Run next) {
        run = next;
        if (worker == null) {
            return false;
        }
        boolean interrupted = Thread.interrupted();
        if (next != null && next.interruptPending) {
            next.interruptPending = false;
            thread.interrupt();
        }
        return interrupted;
    }

    /** Interrupts a body now, or when the worker gets back to it. A thread that is not a pool's is never interrupted. */
    synchronized void interrupt(Run target) {
        if (run != target) {
            target.interruptPending = true;
        } else if (worker != null) {
            thread.interrupt();
        }
    }
}
