package dev.pooled.runtime.invoke;

import dev.pooled.runtime.pool.Body;
import dev.pooled.runtime.pool.Submission;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The other interceptors and the body of a method, as the body of its tasks. */
record CallBody(MethodSettings method) implements Body<InvocationContext> {

    @Override
    public @Nullable Object call(InvocationContext call, Submission<?> task) throws Exception {
        return Call.proceed(call, task);
    }

    @Override
    public String name(InvocationContext call) {
        return method.name();
    }

    @Override
    public String signature(InvocationContext call) {
        return method.signature();
    }

    @Override
    public List<@Nullable Object> arguments(InvocationContext call) {
        return Call.argumentsOf(call);
    }

    @Override
    public boolean isRetriable(Throwable failure) {
        return method.isRetriable(failure);
    }
}
