package dev.pooled.runtime.context;

import org.jspecify.annotations.Nullable;

/** The result of work that goes on without its thread, and still needs its request scope. */
public interface Unfinished {

    /** Stops the work, if it can be stopped. */
    void stop();

    /** For a result that is being dropped because something has failed since it was returned. */
    static void stopIfAny(@Nullable Object result) {
        if (result instanceof Unfinished unfinished) {
            unfinished.stop();
        }
    }
}
