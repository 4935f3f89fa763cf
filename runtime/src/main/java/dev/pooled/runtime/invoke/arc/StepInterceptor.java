package dev.pooled.runtime.invoke.arc;

import dev.pooled.runtime.invoke.arc.InterceptorChain.Step;
import io.quarkus.arc.InjectableInterceptor;
import io.quarkus.arc.impl.InterceptorInvocation;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.spi.InterceptionType;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lets a {@link Step} take a place in one of ArC's chains. It is no bean, and ArC only calls {@link #intercept}. */
final class StepInterceptor implements InjectableInterceptor<Step> {

    private static final StepInterceptor INSTANCE = new StepInterceptor();

    private StepInterceptor() {}

    static InterceptorInvocation of(Step step) {
        return InterceptorInvocation.aroundInvoke(INSTANCE, step);
    }

    @Override
    public @Nullable Object intercept(InterceptionType type, Step step, InvocationContext rest) throws Exception {
        return step.pass(rest);
    }

    @Override
    public boolean intercepts(InterceptionType type) {
        return type == InterceptionType.AROUND_INVOKE;
    }

    @Override
    public Set<Annotation> getInterceptorBindings() {
        return Set.of();
    }

    @Override
    public String getIdentifier() {
        return getBeanClass().getName();
    }

    @Override
    public Class<?> getBeanClass() {
        return Step.class;
    }

    @Override
    public Set<Type> getTypes() {
        return Set.of(Step.class);
    }

    @Override
    public Step create(CreationalContext<Step> context) {
        throw new UnsupportedOperationException("A step is made for each attempt");
    }

    @Override
    public Step get(CreationalContext<Step> context) {
        return create(context);
    }
}
