package dev.pooled.runtime.invoke;

import dev.pooled.Outcome;
import dev.pooled.runtime.context.Failures;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.task.Body;
import dev.pooled.runtime.task.Decoration;
import dev.pooled.runtime.task.PoolFuture;
import dev.pooled.runtime.task.PoolTask;
import dev.pooled.runtime.task.Subscription;
import dev.pooled.runtime.task.TaskSite;
import io.smallrye.mutiny.Context;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.smallrye.mutiny.operators.AbstractUni;
import io.smallrye.mutiny.subscription.UniSubscriber;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code @Pooled} method that returns a {@code Uni} gives its caller: one task for each subscription.
 *
 * <p>An invocation can proceed only once, because the security interceptor marks it as checked and would let every
 * later subscription through. So each later one calls the method afresh, and is let past this interceptor.
 */
final class PooledUni extends AbstractUni<Object> {

    private static final ThreadLocal<Method> CALLING_AFRESH = new ThreadLocal<>();

    private final TaskSite site;
    private final InvocationContext invocation;
    private final Object[] arguments;
    private final TaskContext context;
    private final @Nullable Decoration decoration;
    private final AtomicBoolean proceeded = new AtomicBoolean();

    private PooledUni(TaskSite site, InvocationContext invocation) {
        this.site = site;
        this.invocation = invocation;
        this.arguments = invocation.getParameters().clone();
        this.context = site.dispatcher().contexts().capture();
        this.decoration = site.dispatcher().decorate();
    }

    static Object of(TaskSite site, InvocationContext invocation) throws Exception {
        if (invocation.getMethod().equals(CALLING_AFRESH.get())) {
            CALLING_AFRESH.remove();
            return invocation.proceed();
        }
        return Infrastructure.onUniCreation(new PooledUni(site, invocation));
    }

    @Override
    public void subscribe(UniSubscriber<? super Object> subscriber) {
        Executor home = site.dispatcher().contexts().eventLoops().current();
        PoolFuture<Object> future = site.dispatcher().newFuture();
        PoolTask task = new PoolTask(site, new Subscribing(subscriber.context()), context, decoration, future);
        subscriber.onSubscribe(() -> future.cancel(true));
        task.submit();
        future.whenSettled((item, failure) -> {
            if (task.outcome() != Outcome.CANCELLED) {
                home.execute(failure == null ? () -> subscriber.onItem(item) : () -> subscriber.onFailure(failure));
            }
        });
    }

    private @Nullable Object callMethod() throws Exception {
        if (proceeded.compareAndSet(false, true)) {
            return invocation.proceed();
        }
        Method method = invocation.getMethod();
        method.setAccessible(true);
        CALLING_AFRESH.set(method);
        try {
            return method.invoke(invocation.getTarget(), arguments);
        } catch (InvocationTargetException e) {
            throw Failures.<RuntimeException>rethrow(e.getTargetException());
        } finally {
            CALLING_AFRESH.remove();
        }
    }

    private final class Subscribing implements Body {

        private final Context subscriberContext;

        Subscribing(Context subscriberContext) {
            this.subscriberContext = subscriberContext;
        }

        @Override
        public @Nullable Object call() throws Exception {
            Uni<?> uni = (Uni<?>) callMethod();
            return uni == null ? null : Subscription.to(uni, subscriberContext);
        }

        @Override
        public List<@Nullable Object> arguments() {
            return Invocation.listOf(arguments);
        }
    }
}
