package dev.pooled.runtime.invoke;

import dev.pooled.runtime.context.LogContext;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.future.CallFuture;
import dev.pooled.runtime.future.PoolFuture;
import dev.pooled.runtime.pool.Subscription;
import dev.pooled.runtime.scheduler.Origin;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Traits;
import io.smallrye.mutiny.Context;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.smallrye.mutiny.operators.AbstractUni;
import io.smallrye.mutiny.subscription.UniSubscriber;
import jakarta.interceptor.InvocationContext;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What a {@code @Pooled} method that returns a {@code Uni} gives its caller: one task for each subscription. */
final class PooledUni extends AbstractUni<Object> {

    private final MethodSettings settings;
    private final InvocationContext call;
    private final TaskOptions options;
    private final TaskContext context;

    /** The task that made the call, if any. Mutiny's operators subscribe outside of the callbacks that carry it. */
    private final @Nullable Origin origin = CurrentThread.origin();

    private PooledUni(MethodSettings settings, InvocationContext call) {
        this.settings = settings;
        this.call = call;
        this.options = settings.optionsFor(call);
        this.context = settings.pool().captureContext();
    }

    static PooledMethod method(MethodSettings settings) {
        return call -> Infrastructure.onUniCreation(new PooledUni(settings, call));
    }

    @Override
    public void subscribe(UniSubscriber<? super Object> subscriber) {
        Executor home = home();
        Context subscriberContext = subscriber.context();
        CallTask task = new CallTask(settings, Traits.RESULT, call, options, context) {
            @Override
            protected @Nullable Object call() throws Exception {
                return super.call() instanceof Uni<?> uni ? Subscription.to(uni, subscriberContext) : null;
            }
        };
        CallFuture<Object> future = task.completing(CallFuture.ofMethod(settings.pool()));
        AtomicBoolean unsubscribed = new AtomicBoolean();
        subscriber.onSubscribe(() -> {
            unsubscribed.set(true);
            future.cancel(true);
        });
        submit(task);
        BiConsumer<Object, Throwable> emit = (item, failure) -> {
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
        };
        if (future.hasResult()) {
            // The subscriber may subscribe again from here. As a stage, this counts towards the limit on nesting.
            CurrentThread.runStage(CurrentThread.origin(), () -> PoolFuture.whenSettled(future, emit));
        } else {
            PoolFuture.whenSettled(future, emit);
        }
    }

    /** Where the subscriber goes on. Its MDC is in its Vert.x context, if it has one. */
    private Executor home() {
        Executor vertx = settings.pool().contexts().eventLoops().current();
        if (vertx != null) {
            return vertx;
        }
        Map<String, Object> mdc = LogContext.capture();
        return mdc.isEmpty() ? Runnable::run : action -> LogContext.with(mdc, action);
    }

    private void submit(CallTask task) {
        Runnable undo = CurrentThread.resume(origin);
        try {
            task.submit();
        } finally {
            undo.run();
        }
    }
}
