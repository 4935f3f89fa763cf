package dev.pooled.runtime.vertx;

import io.quarkus.runtime.util.ForwardingScheduledExecutorService;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.Context;
import io.vertx.core.impl.ContextInternal;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Mutiny's scheduler, for its delays, timeouts and retries. Quarkus's runs them on the event loop of the current Vert.x
 * context. A task has such a context, but its code may block, so this leaves a task's on worker threads.
 */
final class VertxTimers extends ForwardingScheduledExecutorService {

    private final ScheduledExecutorService delegate;

    private VertxTimers(ScheduledExecutorService delegate) {
        this.delegate = delegate;
    }

    /** Called before a thread's first task, so an application that runs none keeps Quarkus's own. */
    static synchronized void install() {
        if (!(Infrastructure.getDefaultWorkerPool() instanceof VertxTimers)) {
            Infrastructure.setDefaultExecutor(new VertxTimers(Infrastructure.getDefaultWorkerPool()), false);
        }
    }

    @Override
    protected ScheduledExecutorService delegate() {
        return delegate;
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable command, long delay, TimeUnit unit) {
        return schedule(command, action -> delegate.schedule(action, delay, unit));
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable command, long delay, long period, TimeUnit unit) {
        return schedule(command, action -> delegate.scheduleAtFixedRate(action, delay, period, unit));
    }

    private static ScheduledFuture<?> schedule(Runnable command, Function<Runnable, ScheduledFuture<?>> scheduler) {
        ContextInternal context = ContextInternal.current();
        if (context == null || Context.isOnEventLoopThread() || !VertxContexts.isOfTask(context)) {
            return scheduler.apply(command);
        }
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        context.endDispatch(null);
        try {
            return scheduler.apply(() -> context.dispatch(command));
        } finally {
            context.beginDispatch();
            Thread.currentThread().setContextClassLoader(loader);
        }
    }
}
