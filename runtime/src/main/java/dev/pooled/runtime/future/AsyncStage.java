package dev.pooled.runtime.future;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.scheduler.Trait;
import dev.pooled.runtime.scheduler.Traits;
import io.quarkus.arc.ClientProxy;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An asynchronous stage. A plain stage makes its future and decides, by the JDK's rules, whether the action is to run.
 * If so it calls {@link #start}, and from then on it is the action's task that completes the future.
 */
final class AsyncStage implements Promise {

    private final Attachment attachment;
    private final Object action;
    private final Executor executor;

    /** Null if the executor is not a pool. */
    private final @Nullable FuturePool pool;

    /** The future and the code come in either order, maybe on different threads. The second launches the task. */
    private final AtomicInteger partsMissing = new AtomicInteger(2);

    private @Nullable PoolFuture<?> future;
    private @Nullable Supplier<?> code;
    private boolean composes;
    private boolean throwsRejection;

    /** The failure that {@code whenCompleteAsync} passes on, whatever its action does. */
    private volatile @Nullable Throwable inheritedFailure;

    /** The decorators are those of the executor if that is a pool, and otherwise those of the future's own pool. */
    AsyncStage(FuturePool own, Object action, Executor executor) {
        this.action = requireNonNull(action);
        this.executor = requireNonNull(executor);
        this.pool = ClientProxy.unwrap(executor) instanceof FuturePool known ? known : null;
        this.attachment = Attachment.here(pool == null ? own : pool);
    }

    /** Gives this stage its future, and returns that. */
    <U> PoolFuture<U> completing(PoolFuture<U> future) {
        this.future = future;
        launchIfWhole(Traits.STAGE);
        return future;
    }

    /** Has code complete a future that exists already. A rejection is thrown. */
    void complete(PoolFuture<?> target, Supplier<?> supplier) {
        this.future = target;
        this.throwsRejection = true;
        launch(supplier, Traits.STAGE);
    }

    /** Gives this stage its code. It returns a stage that never ends, so that the plain stage leaves the future alone. */
    <U> CompletionStage<U> start(Supplier<?> code) {
        this.code = code;
        launchIfWhole(Traits.STAGE.with(Trait.STARTED_BY_COMPLETION));
        return new CompletableFuture<>();
    }

    /** As {@link #start}, for code that returns another stage. */
    <U> CompletionStage<U> startComposing(Supplier<? extends CompletionStage<U>> code) {
        composes = true;
        return start(() -> requireNonNull(code.get()));
    }

    void inherit(@Nullable Throwable failure) {
        inheritedFailure = failure;
    }

    private void launchIfWhole(Traits traits) {
        if (partsMissing.decrementAndGet() > 0 || future().hasResult()) {
            return;
        }
        try {
            launch(requireNonNull(code), composes ? traits.with(Trait.MAY_RETURN_STAGE) : traits);
        } catch (Throwable failure) {
            settle(Outcome.REJECTED, failure);
        }
    }

    private void launch(Supplier<?> work, Traits traits) {
        if (pool == null) {
            executor.execute(() -> runOutsidePool(work));
        } else {
            Producer task = pool.newStage(traits, attachment.context(), work, action, this);
            CurrentThread.runStage(attachment.origin(), throwsRejection ? task::submitOrThrow : task::submit);
        }
    }

    private void runOutsidePool(Supplier<?> work) {
        if (future().hasResult()) {
            return;
        }
        try {
            StageAction stage = new StageAction(future().pool, action, attachment);
            stage.completing(future());
            Object result = stage.run(work);
            if (composes) {
                future().relay((CompletionStage<?>) result, Failures::wrap);
            } else {
                settle(Outcome.SUCCEEDED, result);
            }
        } catch (Throwable failure) {
            settle(Outcome.FAILED, failure);
        }
    }

    @Override
    public PoolFuture<?> future() {
        return requireNonNull(future);
    }

    @Override
    public void producedBy(Producer task) {
        future().dependOn(task);
    }

    @Override
    public void settle(Outcome outcome, @Nullable Object result) {
        if (outcome == Outcome.REJECTED && throwsRejection) {
            return;
        }
        Throwable inherited = inheritedFailure;
        if (outcome == Outcome.CANCELLED) {
            future().finish(null, new CancellationException());
        } else if (inherited != null && (outcome == Outcome.SUCCEEDED || outcome == Outcome.FAILED)) {
            future().finish(null, Failures.wrap(inherited));
        } else if (outcome == Outcome.SUCCEEDED) {
            future().finish(result, null);
        } else {
            future().finish(null, Failures.wrap((Throwable) requireNonNull(result)));
        }
    }

    @Override
    public void settleAheadOfStages(Outcome outcome, @Nullable Object result) {
        if (!future().hasStages) {
            settle(outcome, result);
        }
    }
}
