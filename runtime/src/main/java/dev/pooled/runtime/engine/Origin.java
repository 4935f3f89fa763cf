package dev.pooled.runtime.engine;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Marks <em>follow-up work</em>: what a task sets off from its thread, from its stages or from callbacks that carry its
 * context. A draining pool still accepts follow-up work, and a pool grows for it rather than leave it in the queue,
 * since the task may be waiting for it.
 *
 * <p>Each task has one. It holds nothing of the task, so a callback can keep it for any length of time.
 */
public final class Origin {

    /** Written under the lock of the task's engine, and read without it. */
    boolean finished;

    /** The lane whose key the task holds, or that the task which it is a subtask of holds. Null once the task has ended. */
    volatile @Nullable Lane key;

    /** If this is the origin of a {@link #resume resumed} callback, that of the task itself. */
    private final @Nullable Origin resumed;

    Origin(@Nullable Origin resumed) {
        this.resumed = resumed;
    }

    boolean hasLapsed() {
        return resumed != null && resumed.finished;
    }

    boolean holds(Lane lane) {
        return (resumed == null ? key : resumed.key) == lane;
    }

    /** The origin of whatever the current thread submits, or null if that is not follow-up work. */
    public static @Nullable Origin current() {
        return ThreadState.originOf(ThreadState.current());
    }

    /** Runs an action as follow-up work or as work from outside, whatever the thread was doing before. */
    public static void runAs(boolean followUp, Runnable action) {
        ThreadState thread = ThreadState.currentOrNew();
        Origin outer = thread.origin;
        thread.enter();
        try {
            thread.origin = followUp ? new Origin(null) : null;
            action.run();
        } finally {
            thread.origin = outer;
            thread.exit();
        }
    }

    /**
     * Runs the action of a stage.
     *
     * @param attacher the origin at the time when the stage was attached
     */
    public static <T> T runStage(@Nullable Origin attacher, Supplier<T> action) {
        ThreadState thread = ThreadState.currentOrNew();
        Origin outer = thread.origin;
        thread.enter();
        thread.stages++;
        try {
            thread.origin = attacher == null || attacher.hasLapsed() ? outer : attacher;
            return action.get();
        } finally {
            thread.origin = outer;
            thread.stages--;
            thread.exit();
        }
    }

    /**
     * Makes this the current thread's origin for a callback, and returns what undoes that. Callbacks such as those of a
     * ticker can go on for ever, so they count only while the task is unfinished.
     */
    public Runnable resume() {
        Origin untilFinished = resumed == null ? new Origin(this) : this;
        if (untilFinished.hasLapsed()) {
            return () -> {};
        }
        ThreadState thread = ThreadState.currentOrNew();
        Origin outer = thread.origin;
        Runnable undo = () -> {
            thread.origin = outer;
            thread.exit();
        };
        thread.enter();
        thread.origin = untilFinished;
        return undo;
    }
}
