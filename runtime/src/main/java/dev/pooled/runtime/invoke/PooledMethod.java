package dev.pooled.runtime.invoke;

import dev.pooled.runtime.task.PoolFuture;
import dev.pooled.runtime.task.PoolTask;
import dev.pooled.runtime.task.TaskSite;
import jakarta.interceptor.InvocationContext;
import org.jspecify.annotations.Nullable;

/** Dispatches the calls of one method, and returns what its caller gets. */
@FunctionalInterface
interface PooledMethod {

    @Nullable
    Object call(InvocationContext invocation) throws Exception;

    static PooledMethod returningVoid(TaskSite<InvocationContext> site, boolean afterCommit) {
        return invocation -> {
            PoolTask<?> task = site.newTask(invocation, null);
            if (afterCommit) {
                task.submitAfterCommit();
            } else {
                task.submitOrThrow();
            }
            return null;
        };
    }

    static PooledMethod returningFuture(TaskSite<InvocationContext> site) {
        return invocation -> {
            PoolFuture<Object> future = site.dispatcher().newFuture();
            site.newTask(invocation, future).submit();
            return future;
        };
    }
}
