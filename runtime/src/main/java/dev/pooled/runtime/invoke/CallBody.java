package dev.pooled.runtime.invoke;

import dev.pooled.runtime.pool.Submission;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The other interceptors and the body of a method, as the body of its tasks. */
record CallBody(MethodSettings settings) implements MethodBody<InvocationContext> {

    @Override
    public @Nullable Object call(InvocationContext call, Submission<?> task) throws Exception {
        return Call.proceed(call, task);
    }

    @Override
    public List<@Nullable Object> arguments(InvocationContext call) {
        return Call.argumentsOf(call);
    }
}
