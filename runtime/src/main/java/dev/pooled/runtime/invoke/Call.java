package dev.pooled.runtime.invoke;

import dev.pooled.runtime.pool.Attempt;
import dev.pooled.runtime.pool.Submission;
import io.quarkus.arc.impl.InterceptedMethodMetadata;
import io.quarkus.arc.impl.InterceptorInvocation;
import io.quarkus.arc.impl.InvocationContexts;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of a pooled method, whose other interceptors and body can be run any number of times.
 *
 * <p>ArC's invocation cannot do that: the security interceptor marks it as checked, and lets any later {@code proceed()}
 * through. So each run gets a new invocation of the same chain, with a {@link Checkpoint} after each interceptor.
 */
public final class Call {

    /** The class of the invocation that ArC gives to the first interceptor. */
    public static final String INVOCATION_CLASS = "io.quarkus.arc.impl.AroundInvokeInvocationContext";

    /** Its field that holds the chain, to which ArC's API gives no access. */
    public static final String CHAIN_FIELD = "metadata";

    private static final Field CHAIN = findChainField();

    private Call() {}

    private static Field findChainField() {
        try {
            Field field = Class.forName(INVOCATION_CLASS).getDeclaredField(CHAIN_FIELD);
            field.setAccessible(true);
            return field;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This version of Quarkus needs a newer version of quarkus-pooled", e);
        }
    }

    /** Runs all that comes after the pool's own interceptor. */
    static @Nullable Object proceed(InvocationContext call, Submission<?> task) throws Exception {
        return proceed(call, task, task.options().attempts() > 1 ? TransactionGuard.IN_MEMORY : null);
    }

    /** The guard is null for a task that has only one attempt. */
    public static @Nullable Object proceed(InvocationContext call, Submission<?> task, @Nullable TransactionGuard guard)
            throws Exception {
        InterceptedMethodMetadata whole = chainOf(call);
        if (whole.chain.size() == 1) {
            return call.proceed();
        }
        Attempt attempt = task.newAttempt();
        List<InterceptorInvocation> chain = new ArrayList<>();
        Checkpoint checkpoint = null;
        for (InterceptorInvocation interceptor : whole.chain.subList(1, whole.chain.size())) {
            checkpoint = new Checkpoint(attempt, checkpoint, guard);
            chain.add(interceptor);
            chain.add(CheckpointInterceptor.of(checkpoint));
        }
        return InvocationContexts.performAroundInvoke(
                call.getTarget(),
                call.getParameters().clone(),
                new InterceptedMethodMetadata(chain, whole.method, whole.bindings, whole.aroundInvokeForward));
    }

    static InterceptedMethodMetadata chainOf(InvocationContext call) throws IllegalAccessException {
        return (InterceptedMethodMetadata) CHAIN.get(call);
    }

    public static List<@Nullable Object> argumentsOf(InvocationContext call) {
        return Collections.unmodifiableList(Arrays.asList(call.getParameters()));
    }
}
