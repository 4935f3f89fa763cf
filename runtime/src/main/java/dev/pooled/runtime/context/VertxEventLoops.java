package dev.pooled.runtime.context;

import io.vertx.core.impl.ContextInternal;
import jakarta.inject.Singleton;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * On a Vert.x context the request scope, MDC and span are slots of that context, shared with every other thread that
 * serves the request. Stepping out of it is the only way to keep a task from changing them.
 */
@Singleton
public class VertxEventLoops implements EventLoops {

    @Override
    public @Nullable Runnable leave() {
        ContextInternal context = ContextInternal.current();
        if (context == null) {
            return null;
        }
        context.endDispatch(null);
        return context::beginDispatch;
    }

    @Override
    public Executor current() {
        ContextInternal context = ContextInternal.current();
        return context == null ? Runnable::run : action -> context.runOnContext(ignored -> action.run());
    }
}
