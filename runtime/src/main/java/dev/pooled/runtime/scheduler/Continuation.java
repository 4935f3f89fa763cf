package dev.pooled.runtime.scheduler;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Work that a body left unfinished. The thread is free, but the task is not over until this is. */
public interface Continuation {

    /** Calls back with the value, or with a failure, when the work ends. */
    void whenDone(BiConsumer<@Nullable Object, @Nullable Throwable> callback);

    /** Called when the work has ended or has been given up. A second call does nothing. */
    void close();
}
