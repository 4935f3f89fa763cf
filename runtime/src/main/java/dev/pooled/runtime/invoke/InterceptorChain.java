package dev.pooled.runtime.invoke;

import io.quarkus.arc.impl.InterceptedMethodMetadata;
import io.quarkus.arc.impl.InvocationContexts;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The interceptors and the body of one method of one instance. Running these is like calling the method, except that a spy on
 * the instance does not see another call.
 */
public final class InterceptorChain {

    private final @Nullable Object target;
    private final InterceptedMethodMetadata chain;

    /** The invocation is the one that the pool's own interceptor gets. */
    public InterceptorChain(InvocationContext call) throws IllegalAccessException {
        this.target = call.getTarget();
        this.chain = Call.chainOf(call);
    }

    @SuppressWarnings("ReferenceEquality")
    public boolean isOf(@Nullable Object instance) {
        return target == instance;
    }

    public @Nullable Object run(List<@Nullable Object> arguments) throws Exception {
        return InvocationContexts.performAroundInvoke(target, arguments.toArray(), chain);
    }
}
