package dev.pooled.runtime.engine;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the current thread is doing for the pools. */
public final class CurrentThread {

    private CurrentThread() {}

    /** The engine whose worker it is, if any. */
    public static @Nullable Engine engine() {
        ThreadState thread = ThreadState.current();
        return thread == null ? null : thread.engine();
    }

    /** The task whose body it is in, if any. */
    public static @Nullable Task task() {
        ThreadState thread = ThreadState.current();
        return thread == null || thread.innermost == null ? null : thread.innermost.task;
    }

    /** The tasks whose bodies are on its stack. */
    public static List<Task> tasks() {
        ThreadState thread = ThreadState.current();
        List<Task> tasks = new ArrayList<>();
        for (Run run = thread == null ? null : thread.innermost; run != null; run = run.outer) {
            tasks.add(run.task);
        }
        return tasks;
    }
}
