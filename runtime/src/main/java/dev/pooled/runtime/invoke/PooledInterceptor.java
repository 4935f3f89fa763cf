package dev.pooled.runtime.invoke;

import dev.pooled.Pooled;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import org.jspecify.annotations.Nullable;

/** Outermost, so that security, transactions, spans and all other interceptors apply to the work on the pool. */
@Pooled
@Interceptor
@Priority(Integer.MIN_VALUE)
public class PooledInterceptor {

    private final PooledMethods methods;

    PooledInterceptor(PooledMethods methods) {
        this.methods = methods;
    }

    @AroundInvoke
    @Nullable
    Object dispatch(InvocationContext invocation) throws Exception {
        return methods.of(invocation).call(invocation);
    }
}
