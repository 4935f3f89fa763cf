package dev.pooled.runtime.invoke;

import dev.pooled.runtime.pool.Body;
import jakarta.interceptor.InvocationContext;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rest of a method's interceptor chain, as the body of its tasks. */
record Invocation(String method) implements Body<InvocationContext> {

    @Override
    public @Nullable Object call(InvocationContext chain) throws Exception {
        return chain.proceed();
    }

    @Override
    public String name(InvocationContext chain) {
        return method;
    }

    @Override
    public List<@Nullable Object> arguments(InvocationContext chain) {
        return listOf(chain.getParameters());
    }

    static List<@Nullable Object> listOf(Object[] arguments) {
        return Collections.unmodifiableList(Arrays.asList(arguments));
    }
}
