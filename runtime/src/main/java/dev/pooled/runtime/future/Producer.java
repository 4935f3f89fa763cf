package dev.pooled.runtime.future;

import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.scheduler.Task;
import java.util.List;

/** A task as a waiting thread sees it. Most are going to complete a future. */
public non-sealed interface Producer extends Dependency {

    Engine engine();

    Task task();

    /** Submits the task. Returns false if that ended it, which its future tells of. */
    boolean submit();

    /** Submits the task, and throws a rejection. */
    void submitOrThrow();

    /** Cancels the task. If that has ended already, the future has its outcome by the time this returns. */
    void cancel(boolean interrupt);

    /** The link to what its body is waiting for. Only the body's thread may ask for it. */
    Link awaited();

    /** Its own future, and any that its body is waiting for. */
    List<PoolFuture<?>> awaitedFutures();

    /** The tasks that have to end before it can. */
    default List<? extends Producer> subtasks() {
        return List.of();
    }
}
