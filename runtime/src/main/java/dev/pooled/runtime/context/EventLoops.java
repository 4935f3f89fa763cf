package dev.pooled.runtime.context;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The current thread's Vert.x context. The defaults are those of an application that has no Vert.x. */
public interface EventLoops {

    EventLoops ABSENT = new EventLoops() {};

    /** Steps out of any context, and returns what steps back in. */
    default @Nullable Runnable leave() {
        return null;
    }

    /** Runs actions on the current context, or where they arise if there is none. */
    default Executor current() {
        return Runnable::run;
    }
}
