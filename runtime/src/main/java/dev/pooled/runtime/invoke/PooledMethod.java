package dev.pooled.runtime.invoke;

import dev.pooled.runtime.future.CallFuture;
import dev.pooled.runtime.scheduler.Traits;
import jakarta.interceptor.InvocationContext;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Dispatches the calls of one method, and returns what its caller gets. */
@FunctionalInterface
public interface PooledMethod {

    @Nullable
    Object call(InvocationContext invocation) throws Exception;

    static PooledMethod returningVoid(MethodSettings settings, boolean afterCommit) {
        return invocation -> {
            CallTask task = new CallTask(settings, Traits.VOID, invocation);
            if (afterCommit) {
                task.submitAfterCommit();
            } else {
                task.submitOrThrow();
            }
            return null;
        };
    }

    static PooledMethod returningFuture(MethodSettings settings) {
        return invocation -> {
            CallTask task = new CallTask(settings, Traits.RESULT, invocation);
            CallFuture<Object> future = task.completing(CallFuture.ofMethod(settings.pool()));
            task.submit();
            return future;
        };
    }

    static List<@Nullable Object> argumentsOf(InvocationContext call) {
        return Collections.unmodifiableList(Arrays.asList(call.getParameters()));
    }
}
