package dev.pooled.runtime.context;

import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The current thread's Vert.x context. The defaults are those of an application that has no Vert.x. */
public interface EventLoops {

    EventLoops ABSENT = new EventLoops() {};

    /**
     * Puts the thread on a new context, and returns what puts it back. Null if there is no Vert.x.
     *
     *
     * @param setUp writes the context's first locals. It runs only once they are used, on any thread, and perhaps twice
     */
    default @Nullable Runnable enterNewContext(Runnable setUp) {
        return null;
    }

    /** Runs actions on the current context. Null if there is none. */
    default @Nullable Executor current() {
        return null;
    }

    /** The locals of the current request, message or task. They can be changed, unless there is no such context. */
    default Map<Object, Object> locals() {
        return Map.of();
    }
}
