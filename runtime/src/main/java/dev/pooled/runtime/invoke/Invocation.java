package dev.pooled.runtime.invoke;

import dev.pooled.runtime.task.Body;
import jakarta.interceptor.InvocationContext;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rest of a method's interceptor chain, as a task's body. */
record Invocation(InvocationContext chain) implements Body {

    @Override
    public @Nullable Object call() throws Exception {
        return chain.proceed();
    }

    @Override
    public List<@Nullable Object> arguments() {
        return listOf(chain.getParameters());
    }

    static List<@Nullable Object> listOf(Object[] arguments) {
        return Collections.unmodifiableList(Arrays.asList(arguments));
    }
}
