package dev.pooled.runtime.invoke;

import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Trait;
import dev.pooled.runtime.scheduler.Traits;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call of a pooled method that waits in memory. */
class CallTask extends MethodTask {

    private final InvocationContext call;

    CallTask(MethodSettings settings, Traits traits, InvocationContext call) {
        this(settings, traits, call, settings.optionsFor(call), settings.pool().captureContext());
    }

    CallTask(MethodSettings settings, Traits traits, InvocationContext call, TaskOptions options, TaskContext context) {
        super(settings, traits, options, context);
        this.call = call;
    }

    @Override
    protected @Nullable Object call() throws Exception {
        return proceed(call, has(Trait.MAY_RETRY) ? TransactionGuard.IN_MEMORY : null);
    }

    @Override
    public final List<@Nullable Object> arguments() {
        return PooledMethod.argumentsOf(call);
    }
}
