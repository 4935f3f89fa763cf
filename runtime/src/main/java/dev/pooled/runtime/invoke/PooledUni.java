package dev.pooled.runtime.invoke;

import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Origin;
import dev.pooled.runtime.engine.Task;
import dev.pooled.runtime.engine.TaskOptions;
import dev.pooled.runtime.future.CallFuture;
import dev.pooled.runtime.future.PoolFuture;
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
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What a {@code @Pooled} method that returns a {@code Uni} gives its caller: one task for each subscription. */
final class PooledUni extends AbstractUni<Object> {

    private final TaskSite<Subscribing> site;
    private final InvocationContext call;
    private final TaskOptions options;
    private final TaskContext context;

    /** The task that made the call, if any. Mutiny's operators subscribe outside of the callbacks that carry it. */
    private final @Nullable Origin origin = Origin.current();

    private PooledUni(TaskSite<Subscribing> site, InvocationContext call, TaskOptions options) {
        this.options = options;
        this.site = site;
        this.call = call;
        this.context = site.dispatcher().captureContext();
    }

    static PooledMethod method(Dispatcher dispatcher, MethodSettings settings, TaskTimer timer) {
        TaskSite<Subscribing> site = dispatcher.methodSite(Task.Kind.RESULT, new SubscribingBody(settings), timer);
        return call -> Infrastructure.onUniCreation(new PooledUni(site, call, settings.optionsFor(call)));
    }

    @Override
    public void subscribe(UniSubscriber<? super Object> subscriber) {
        Executor home = site.dispatcher().contexts().eventLoops().current();
        CallFuture<Object> future = CallFuture.ofMethod(site.dispatcher());
        Submission<?> task = site.newTask(new Subscribing(call, subscriber.context()), options, future, context);
        AtomicBoolean unsubscribed = new AtomicBoolean();
        subscriber.onSubscribe(() -> {
            unsubscribed.set(true);
            future.cancel(true);
        });
        submit(task);
        PoolFuture.whenSettled(future, (item, failure) -> {
            if (unsubscribed.get()) {
                return;
            }
            if (failure == null) {
                home.execute(() -> subscriber.onItem(item));
            } else {
                // The future wraps some failures.
                Throwable own = task.engine().resultOf(task) instanceof Throwable thrown ? thrown : failure;
                home.execute(() -> subscriber.onFailure(own));
            }
        });
    }

    private void submit(Submission<?> task) {
        Runnable undo = origin == null ? () -> {} : origin.resume();
        try {
            task.submit();
        } finally {
            undo.run();
        }
    }

    private record Subscribing(InvocationContext call, Context subscriberContext) {}

    private record SubscribingBody(MethodSettings settings) implements MethodBody<Subscribing> {

        @Override
        public @Nullable Object call(Subscribing work, Submission<?> task) throws Exception {
            Uni<?> uni = (Uni<?>) Call.proceed(work.call(), task);
            return uni == null ? null : Subscription.to(uni, work.subscriberContext());
        }

        @Override
        public List<@Nullable Object> arguments(Subscribing work) {
            return Call.argumentsOf(work.call());
        }
    }
}
