package dev.pooled.runtime.task;

import static java.util.Objects.requireNonNull;

import dev.pooled.runtime.context.LogContext;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Task;
import java.util.Map;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * What all calls of one method, or all tasks of one kind given to an executor, have in common.
 *
 * @param flattens whether a future or {@code Uni} that the body returns stands for the task's result
 */
public record TaskSite<W>(Dispatcher dispatcher, Task.Kind kind, Body<W> body, boolean flattens, TaskTimer timer) {

    /** Makes a task that has the current thread's context. */
    public PoolTask<W> newTask(W work, @Nullable PoolFuture<?> future) {
        return newTask(
                work, future, LogContext.capture(), dispatcher.contexts().captureCarried(), dispatcher.decorate());
    }

    /** Makes a task that has a context captured earlier. */
    public PoolTask<W> newTask(
            W work, @Nullable PoolFuture<?> future, TaskContext context, @Nullable Decoration decoration) {
        return newTask(work, future, context.mdc(), context.carried(), decoration);
    }

    private PoolTask<W> newTask(
            W work,
            @Nullable PoolFuture<?> future,
            Map<String, Object> mdc,
            ThreadContextSnapshot[] carried,
            @Nullable Decoration decoration) {
        requireNonNull(work);
        return decoration == null
                ? new PoolTask<>(this, work, future, mdc, carried)
                : new DecoratedTask<>(this, work, future, mdc, carried, decoration);
    }

    /** Submits work in the current thread's context. A refusal is thrown. */
    <T> PoolFuture<T> submit(W work) {
        PoolFuture<T> future = dispatcher.newFuture();
        newTask(work, future).submitOrThrow();
        return future;
    }
}
