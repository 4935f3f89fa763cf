package dev.pooled.runtime.invoke.arc;

import io.quarkus.arc.impl.InterceptedMethodMetadata;
import io.quarkus.arc.impl.InterceptorInvocation;
import io.quarkus.arc.impl.InvocationContexts;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The interceptors and the body of one method of one instance, which ArC's API gives no access to. */
public final class InterceptorChain {

    /** The class of the invocation that ArC gives to the first interceptor. */
    public static final String INVOCATION_CLASS = "io.quarkus.arc.impl.AroundInvokeInvocationContext";

    /** Its field that holds the chain. */
    public static final String CHAIN_FIELD = "metadata";

    public static final String CHAIN_TYPE = "io.quarkus.arc.impl.InterceptedMethodMetadata";

    private static final Field CHAIN = findChainField();

    /** Code of the pool's own that comes after an interceptor. */
    public interface Step {
        @Nullable
        Object pass(InvocationContext rest) throws Exception;
    }

    private final @Nullable Object target;
    private final InterceptedMethodMetadata whole;

    /** The invocation is the one that the pool's own interceptor gets. */
    public InterceptorChain(InvocationContext call) throws IllegalAccessException {
        this.target = call.getTarget();
        this.whole = (InterceptedMethodMetadata) CHAIN.get(call);
    }

    private static Field findChainField() {
        try {
            Field field = Class.forName(INVOCATION_CLASS).getDeclaredField(CHAIN_FIELD);
            field.setAccessible(true);
            return field;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The build has found this field", e);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    public boolean isOf(@Nullable Object instance) {
        return target == instance;
    }

    public boolean hasOtherInterceptors() {
        return whole.chain.size() > 1;
    }

    /** Is like calling the method, except that a spy on the instance does not see another call. */
    public @Nullable Object run(List<@Nullable Object> arguments) throws Exception {
        return InvocationContexts.performAroundInvoke(target, arguments.toArray(), whole);
    }

    /**
     * Runs all that comes after the pool's own interceptor, with a step after each of the others. Each run is a new invocation, because the
     * security interceptor marks one as checked, and lets any later {@code proceed()} through.
     *
     * @param steps makes each step from the one before it
     */
    public <S extends Step> @Nullable Object runOthers(Object[] arguments, Function<@Nullable S, S> steps)
            throws Exception {
        List<InterceptorInvocation> chain = new ArrayList<>();
        S step = null;
        for (InterceptorInvocation interceptor : whole.chain.subList(1, whole.chain.size())) {
            step = steps.apply(step);
            chain.add(interceptor);
            chain.add(StepInterceptor.of(step));
        }
        return InvocationContexts.performAroundInvoke(
                target,
                arguments,
                new InterceptedMethodMetadata(chain, whole.method, whole.bindings, whole.aroundInvokeForward));
    }
}
