package dev.pooled.runtime.vertx;

import dev.pooled.runtime.context.EventLoops;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import io.vertx.core.spi.context.storage.AccessMode;
import jakarta.inject.Singleton;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Gives each task a Vert.x duplicated context of its own, as Quarkus does for each request. The request scope, the MDC,
 * the trace and {@code ContextLocals} all live there, and Vert.x's clients take it along to their event loops.
 */
@Singleton
public class VertxContexts implements EventLoops {

    private static final Object OF_TASK = new Object();

    private final VertxInternal vertx;
    private final ClassLoader applicationLoader = Thread.currentThread().getContextClassLoader();

    /**
     * Each thread has a root of its own, because all contexts of one root run their {@code executeBlocking} calls in one
     * queue. It is weak, or a thread that outlives the application would keep that alive.
     */
    private final ThreadLocal<WeakReference<ContextInternal>> roots = new ThreadLocal<>();

    VertxContexts(Vertx vertx) {
        this.vertx = (VertxInternal) vertx;
    }

    @Override
    public Runnable enterNewContext(Runnable setUp) {
        ContextInternal root = root();
        ContextInternal context = root.duplicate();
        context.putLocal(
                ContextInternal.LOCAL_MAP,
                AccessMode.CONCURRENT,
                new LazyMap<>(() -> localsAfter(setUp, root.duplicate())));
        ContextInternal previous = context.beginDispatch();
        return () -> context.endDispatch(previous);
    }

    private static ConcurrentMap<Object, Object> localsAfter(Runnable setUp, ContextInternal empty) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        ContextInternal previous = empty.beginDispatch();
        try {
            setUp.run();
            return empty.localContextData();
        } finally {
            empty.endDispatch(previous);
            Thread.currentThread().setContextClassLoader(loader);
        }
    }

    /** It belongs to no verticle, so a client that a task creates lasts as long as Vert.x. */
    private ContextInternal root() {
        WeakReference<ContextInternal> known = roots.get();
        ContextInternal root = known == null ? null : known.get();
        if (root == null) {
            VertxTimers.install();
            root = vertx.createEventLoopContext(vertx.getEventLoopGroup().next(), null, applicationLoader);
            root.contextData().put(OF_TASK, true);
            roots.set(new WeakReference<>(root));
        }
        return root;
    }

    @Override
    public Map<Object, Object> locals() {
        ContextInternal context = ContextInternal.current();
        return context != null && context.isDuplicate() ? context.localContextData() : Map.of();
    }

    /** Quarkus lets no other context have locals. */
    public static boolean isDuplicate(Context context) {
        return ((ContextInternal) context).isDuplicate();
    }

    /** Whether a context is that of a task or stage, or was made from one. */
    public static boolean isOfTask(Context context) {
        return ((ContextInternal) context).contextData().containsKey(OF_TASK);
    }

    @Override
    public @Nullable Executor current() {
        ContextInternal context = ContextInternal.current();
        if (context == null) {
            return null;
        }
        if (!context.isEventLoopContext()) {
            return action -> runOnWorkerContext(context, action);
        }
        // A task's own thread is no event loop, and the code that follows in the task may well block.
        if (isOfTask(context) && !Context.isOnEventLoopThread()) {
            return context::dispatch;
        }
        return action -> context.runOnContext(ignored -> action.run());
    }

    /** A worker context runs one handler at a time, and the current handler may be waiting for this very action. */
    private static void runOnWorkerContext(ContextInternal context, Runnable action) {
        if (Context.isOnEventLoopThread()) {
            context.executeBlocking(Executors.callable(action), false);
        } else {
            context.dispatch(action);
        }
    }
}
