package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the pools are doing on the current thread. A thread on which they do nothing has none. */
public final class Nesting {

    /** Deeper than these, a task is queued rather than run by its caller, so that stacks stay shallow. */
    private static final int MAX_BODIES = 16;

    private static final int MAX_STAGES = 32;

    /** A worker that waits for such a queued task runs it after all, up to this depth, rather than deadlock. */
    private static final int MAX_BODIES_WHEN_WAITING = 128;

    private static final ThreadLocal<@Nullable Nesting> CURRENT = new ThreadLocal<>();

    final @Nullable Worker worker;

    // How many of each are on this thread's stack.
    int bodies;
    int settlements;
    private int stages;
    private int stagesOfTasks;

    private Nesting(@Nullable Worker worker) {
        this.worker = worker;
    }

    /** Whether the current thread runs a task of any pool, or code that follows from one. */
    public static boolean isInsideTask() {
        Nesting nesting = CURRENT.get();
        return nesting != null
                && (nesting.worker != null || nesting.bodies + nesting.settlements + nesting.stagesOfTasks > 0);
    }

    /**
     * Runs the action of a stage.
     *
     * @param ofTask whether a task attached it, so that a draining pool still accepts work from it
     */
    public static <T> T runStage(boolean ofTask, Supplier<T> action) {
        Nesting nesting = enter();
        nesting.stages++;
        nesting.stagesOfTasks += ofTask ? 1 : 0;
        try {
            return action.get();
        } finally {
            nesting.stages--;
            nesting.stagesOfTasks -= ofTask ? 1 : 0;
            nesting.exit();
        }
    }

    static void become(Worker worker) {
        CURRENT.set(new Nesting(worker));
    }

    /** Whether the current thread is one of any pool's. */
    public static boolean isOnWorker() {
        Nesting nesting = CURRENT.get();
        return nesting != null && nesting.worker != null;
    }

    /** Call on a worker's thread only. */
    static Worker currentWorker() {
        return requireNonNull(requireNonNull(CURRENT.get()).worker);
    }

    static boolean isWorkerOf(PoolState pool) {
        Nesting nesting = CURRENT.get();
        return nesting != null && nesting.worker != null && nesting.worker.state == pool;
    }

    /** Whether the current thread is a worker between two tasks. */
    static boolean isInCallbacks() {
        Nesting nesting = CURRENT.get();
        return nesting != null && nesting.worker != null && nesting.worker.task == null;
    }

    static boolean isTooDeepToRun() {
        Nesting nesting = CURRENT.get();
        return nesting != null && (nesting.bodies >= MAX_BODIES || nesting.stages >= MAX_STAGES);
    }

    static boolean mayHelp(PoolState pool) {
        return isWorkerOf(pool) && requireNonNull(CURRENT.get()).bodies < MAX_BODIES_WHEN_WAITING;
    }

    static Nesting enter() {
        Nesting nesting = CURRENT.get();
        if (nesting == null) {
            nesting = new Nesting(null);
            CURRENT.set(nesting);
        }
        return nesting;
    }

    /** Call after counting down what was counted up. */
    void exit() {
        if (worker == null && bodies + settlements + stages == 0) {
            // Removing the entry would cost more than a tiny task does.
            CURRENT.set(null);
        }
    }
}
