package dev.pooled.runtime.invoke;

import dev.pooled.Outcome;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.future.Producer;
import dev.pooled.runtime.invoke.arc.InterceptorChain;
import dev.pooled.runtime.pool.Submission;
import dev.pooled.runtime.pool.TaskTimer;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Traits;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call of a pooled method, as a task. */
public abstract class MethodTask extends Submission {

    private final MethodSettings settings;

    /** The latest. Null unless the method has other interceptors. */
    private volatile @Nullable Attempt current;

    protected MethodTask(MethodSettings settings, Traits traits, TaskOptions options, TaskContext context) {
        super(settings.pool(), traits, options, context);
        this.settings = settings;
    }

    /**
     * Runs all that comes after the pool's own interceptor.
     *
     * @param guard null for a task that has only one attempt
     */
    public final @Nullable Object proceed(InvocationContext call, @Nullable TransactionGuard guard) throws Exception {
        InterceptorChain chain = new InterceptorChain(call);
        if (!chain.hasOtherInterceptors()) {
            return call.proceed();
        }
        Attempt attempt = new Attempt(this);
        current = attempt;
        return chain.<Checkpoint>runOthers(
                call.getParameters().clone(), previous -> new Checkpoint(attempt, previous, guard));
    }

    @Override
    public final String name() {
        return settings.name();
    }

    @Override
    public final String signature() {
        return settings.signature();
    }

    @Override
    protected final TaskTimer methodTimer() {
        return settings.timer();
    }

    @Override
    public final List<? extends Producer> subtasks() {
        Attempt attempt = current;
        return attempt == null ? List.of() : attempt.parts();
    }

    @Override
    public final void cancel(boolean interrupt) {
        Attempt attempt = current;
        if (attempt != null && interrupt && outcome() == null) {
            attempt.interruptOnCancel();
        }
        super.cancel(interrupt);
    }

    @Override
    public final boolean acceptsTimeout() {
        Attempt attempt = current;
        return attempt == null || attempt.acceptsTimeout();
    }

    @Override
    public boolean hasNextAttempt(Throwable failure) {
        return settings.hasNextAttempt(attempt(), failure);
    }

    @Override
    public final void attemptFailed(Outcome outcome, Throwable failure) {
        releaseChannel();
        endAttempt(outcome);
        pool().outcomes().attemptFailed(signature(), outcome, failure);
    }

    @Override
    public final void deliver(Outcome outcome, @Nullable Object result, boolean borrowedThread) {
        try {
            endAttempt(outcome);
        } finally {
            super.deliver(outcome, result, borrowedThread);
        }
    }

    private void endAttempt(Outcome outcome) {
        Attempt attempt = current;
        if (attempt != null) {
            attempt.ended(outcome);
        }
    }
}
