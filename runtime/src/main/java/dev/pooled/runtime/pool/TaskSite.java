package dev.pooled.runtime.pool;

import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Task;
import dev.pooled.runtime.engine.TaskOptions;
import dev.pooled.runtime.future.CallFuture;
import dev.pooled.runtime.future.Promise;
import org.jspecify.annotations.Nullable;

/**
 * What all calls of one method, or all tasks of one kind given to an executor, have in common.
 *
 * @param flattens whether a future or {@code Uni} that the body returns stands for the task's result
 * @param followsJdk whether a task is skipped if its future is done before it starts, as the JDK's stages are. A pooled
 *     method is skipped only if it is cancelled
 */
public record TaskSite<W>(
        Dispatcher dispatcher, Task.Kind kind, Body<W> body, boolean flattens, boolean followsJdk, TaskTimer timer) {

    /** Makes a task that has the current thread's context. */
    public Submission<W> newTask(W work, TaskOptions options, @Nullable Promise promise) {
        return newTask(work, options, promise, dispatcher.captureContext());
    }

    /** Makes a task that has a context captured earlier. */
    public Submission<W> newTask(W work, TaskOptions options, @Nullable Promise promise, TaskContext context) {
        return new Submission<>(this, work, options, promise, context);
    }

    /** Submits work for one of an executor's methods. A rejection is thrown. */
    <T> CallFuture<T> submit(W work, TaskOptions options) {
        CallFuture<T> future = CallFuture.ofExecutor(dispatcher);
        newTask(work, options, future).submitOrThrow();
        return future;
    }
}
