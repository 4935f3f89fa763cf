package dev.pooled.runtime.context;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The current thread's Vert.x context. The defaults are those of an application that has no Vert.x. */
public interface EventLoops {

    EventLoops ABSENT = new EventLoops() {};

    /** Puts the thread on a new, empty context, and returns what puts it back. Null if there is no Vert.x. */
    default @Nullable Runnable enterNewContext() {
        return null;
    }

    /** Runs actions on the current context, or where they arise if there is none. */
    default Executor current() {
        return Runnable::run;
    }
}
