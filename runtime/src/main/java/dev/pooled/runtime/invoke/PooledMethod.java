package dev.pooled.runtime.invoke;

import dev.pooled.runtime.future.CallFuture;
import dev.pooled.runtime.pool.Submission;
import dev.pooled.runtime.pool.TaskSite;
import jakarta.interceptor.InvocationContext;
import org.jspecify.annotations.Nullable;

/** Dispatches the calls of one method, and returns what its caller gets. */
@FunctionalInterface
public interface PooledMethod {

    @Nullable
    Object call(InvocationContext invocation) throws Exception;

    static PooledMethod returningVoid(TaskSite<InvocationContext> site, MethodSettings settings, boolean afterCommit) {
        return invocation -> {
            Submission<?> task = site.newTask(invocation, settings.optionsFor(invocation), null);
            if (afterCommit) {
                task.submitAfterCommit();
            } else {
                task.submitOrThrow();
            }
            return null;
        };
    }

    static PooledMethod returningFuture(TaskSite<InvocationContext> site, MethodSettings settings) {
        return invocation -> {
            CallFuture<Object> future = CallFuture.ofMethod(site.dispatcher());
            site.newTask(invocation, settings.optionsFor(invocation), future).submit();
            return future;
        };
    }
}
