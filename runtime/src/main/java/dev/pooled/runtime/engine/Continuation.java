package dev.pooled.runtime.engine;

import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Work that a body left unfinished. The thread is free, but the task is not over until this is. */
public abstract class Continuation {

    // Kept here, so that the many tasks that have no continuation are smaller.
    @Nullable
    Object result;

    @Nullable
    Future<?> runDeadline;

    /** For the result of a body whose task fails after all, so that the engine never gets to see it. */
    public static void stopIfAny(@Nullable Object result) {
        if (result instanceof Continuation unwanted) {
            unwanted.stop();
        }
    }

    /** Calls back with the value, or with a failure, when the work ends. */
    protected abstract void whenDone(BiConsumer<@Nullable Object, @Nullable Throwable> callback);

    /** Stops the work, unless others may be waiting for it too. */
    protected void stop() {}

    /** Called exactly once, when the work has ended or has been given up. */
    protected abstract void close();
}
