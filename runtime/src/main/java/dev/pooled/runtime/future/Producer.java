package dev.pooled.runtime.future;

import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.Task;
import org.jspecify.annotations.Nullable;

/** A task that is going to complete a future. */
public non-sealed interface Producer extends Dependency {

    Engine engine();

    Task task();

    /** Cancels the task. If that has ended already, the future has its outcome by the time this returns. */
    void cancel(boolean interrupt);

    /** Says that something else has completed the future. */
    void resultNotNeeded();

    /** The link from the task's future to what its body is waiting for. Null if it has no future. */
    @Nullable
    Link awaited();
}
