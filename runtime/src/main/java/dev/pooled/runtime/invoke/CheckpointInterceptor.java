package dev.pooled.runtime.invoke;

import io.quarkus.arc.InjectableInterceptor;
import io.quarkus.arc.impl.InterceptorInvocation;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.spi.InterceptionType;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lets a {@link Checkpoint} take a place in one of ArC's chains. It is no bean, and ArC only calls {@link #intercept}. */
final class CheckpointInterceptor implements InjectableInterceptor<Checkpoint> {

    private static final CheckpointInterceptor INSTANCE = new CheckpointInterceptor();

    private CheckpointInterceptor() {}

    static InterceptorInvocation of(Checkpoint checkpoint) {
        return InterceptorInvocation.aroundInvoke(INSTANCE, checkpoint);
    }

    @Override
    public @Nullable Object intercept(InterceptionType type, Checkpoint checkpoint, InvocationContext rest)
            throws Exception {
        return checkpoint.pass(rest);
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
        return Checkpoint.class;
    }

    @Override
    public Set<Type> getTypes() {
        return Set.of(Checkpoint.class);
    }

    @Override
    public Checkpoint create(CreationalContext<Checkpoint> context) {
        throw new UnsupportedOperationException("A checkpoint is made for each attempt");
    }

    @Override
    public Checkpoint get(CreationalContext<Checkpoint> context) {
        return create(context);
    }
}
