package dev.pooled.runtime.invoke;

import dev.pooled.Outcome;
import dev.pooled.runtime.context.Failures;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Origin;
import dev.pooled.runtime.engine.Task;
import dev.pooled.runtime.future.CallFuture;
import dev.pooled.runtime.future.PoolFuture;
import dev.pooled.runtime.pool.Body;
import dev.pooled.runtime.pool.Decoration;
import dev.pooled.runtime.pool.Dispatcher;
import dev.pooled.runtime.pool.Submission;
import dev.pooled.runtime.pool.Subscription;
import dev.pooled.runtime.pool.TaskSite;
import dev.pooled.runtime.pool.TaskTimer;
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

    private final TaskSite<Subscribing> site;
    private final InvocationContext invocation;
    private final Object[] arguments;
    private final TaskContext context;
    private final @Nullable Decoration decoration;

    /** The task that made the call, if any. Mutiny's operators subscribe outside of the callbacks that carry it. */
    private final @Nullable Origin origin = Origin.current();

    private final AtomicBoolean proceeded = new AtomicBoolean();

    private PooledUni(TaskSite<Subscribing> site, InvocationContext invocation) {
        this.site = site;
        this.invocation = invocation;
        this.arguments = invocation.getParameters().clone();
        this.context = site.dispatcher().contexts().capture();
        this.decoration = site.dispatcher().decorate();
    }

    static PooledMethod method(Dispatcher dispatcher, String name, TaskTimer timer) {
        TaskSite<Subscribing> site = dispatcher.methodSite(Task.Kind.RESULT, new SubscribingBody(name), timer);
        return invocation -> of(site, invocation);
    }

    private static Object of(TaskSite<Subscribing> site, InvocationContext invocation) throws Exception {
        if (invocation.getMethod().equals(CALLING_AFRESH.get())) {
            CALLING_AFRESH.remove();
            return invocation.proceed();
        }
        return Infrastructure.onUniCreation(new PooledUni(site, invocation));
    }

    @Override
    public void subscribe(UniSubscriber<? super Object> subscriber) {
        Executor home = site.dispatcher().contexts().eventLoops().current();
        CallFuture<Object> future = CallFuture.ofMethod(site.dispatcher());
        Submission<?> task = site.newTask(new Subscribing(this, subscriber.context()), future, context, decoration);
        subscriber.onSubscribe(() -> future.cancel(true));
        boolean accepted = submit(task);
        PoolFuture.whenSettled(future, (item, failure) -> {
            boolean unsubscribed = accepted && task.outcome() == Outcome.CANCELLED;
            if (failure == null) {
                home.execute(() -> subscriber.onItem(item));
            } else if (!unsubscribed) {
                // The future wraps some failures.
                Throwable own = task.engine().resultOf(task) instanceof Throwable thrown ? thrown : failure;
                home.execute(() -> subscriber.onFailure(own));
            }
        });
    }

    private boolean submit(Submission<?> task) {
        if (origin == null) {
            return task.submit();
        }
        Runnable undo = origin.resume();
        try {
            return task.submit();
        } finally {
            undo.run();
        }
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

    private record Subscribing(PooledUni call, Context subscriberContext) {}

    private record SubscribingBody(String method) implements Body<Subscribing> {
        @Override
        public @Nullable Object call(Subscribing work) throws Exception {
            Uni<?> uni = (Uni<?>) work.call().callMethod();
            return uni == null ? null : Subscription.to(uni, work.subscriberContext());
        }

        @Override
        public String name(Subscribing work) {
            return method;
        }

        @Override
        public List<@Nullable Object> arguments(Subscribing work) {
            return Invocation.listOf(work.call().arguments);
        }
    }
}
