package dev.pooled.runtime.context;

import io.netty.channel.EventLoop;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * Gives each task a Vert.x duplicated context of its own, as Quarkus does for each request. The request scope, the MDC,
 * the trace and {@code ContextLocals} all live there, and Vert.x's clients take it along to their event loops.
 */
@Singleton
public class VertxContexts implements EventLoops {

    /** One for each event loop. They belong to no verticle, so a client that a task creates lasts as long as Vert.x. */
    private final List<ContextInternal> roots = new ArrayList<>();

    VertxContexts(Vertx vertx) {
        VertxInternal internal = (VertxInternal) vertx;
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        internal.getEventLoopGroup()
                .forEach(loop -> roots.add(internal.createEventLoopContext((EventLoop) loop, null, loader)));
    }

    @Override
    public Runnable enterNewContext() {
        int index = (int) (Thread.currentThread().getId() % roots.size());
        ContextInternal context = roots.get(index).duplicate();
        ContextInternal previous = context.beginDispatch();
        return () -> context.endDispatch(previous);
    }

    /** Whether a context is that of a task or stage, or was made from one. */
    public boolean isOfTask(Context context) {
        return roots.contains(((ContextInternal) context).unwrap());
    }

    @Override
    public Executor current() {
        ContextInternal context = ContextInternal.current();
        if (context == null) {
            return Runnable::run;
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
