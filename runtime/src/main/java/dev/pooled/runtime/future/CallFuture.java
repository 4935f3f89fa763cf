package dev.pooled.runtime.future;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.runtime.base.Failures;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * The future of a call to a pooled method or to an executor. It must fail at its deadline even when no thread is free to
 * run its stages. The JDK runs those as part of completing a future, so they are attached to a second future, which can
 * be completed later than this one.
 */
@SuppressWarnings("rawtypes")
public final class CallFuture<T> extends PoolFuture<T> implements Promise {

    private static final AtomicReferenceFieldUpdater<CallFuture, @Nullable Stages> STAGES =
            AtomicReferenceFieldUpdater.newUpdater(CallFuture.class, Stages.class, "stages");

    /** Marks the thread that is in {@link #settleAheadOfStages}, with the future that it is settling. */
    private static final ThreadLocal<CallFuture<?>> SETTLING_AHEAD = new ThreadLocal<>();

    private final boolean wrapsFailures;

    /** Made for the first stage that is attached before this future is done. */
    private volatile @Nullable Stages<T> stages;

    private CallFuture(FuturePool pool, boolean wrapsFailures) {
        super(pool);
        this.wrapsFailures = wrapsFailures;
    }

    /** A future that fails with the very exception that the method threw. */
    public static <T> CallFuture<T> ofMethod(FuturePool pool) {
        return new CallFuture<>(pool, false);
    }

    /** A future that wraps the body's exception, as that of {@link CompletableFuture#supplyAsync} does. */
    public static <T> CallFuture<T> ofExecutor(FuturePool pool) {
        return new CallFuture<>(pool, true);
    }

    @Override
    public PoolFuture<?> future() {
        return this;
    }

    @Override
    public void producedBy(Producer task) {
        dependOnlyOn(task);
    }

    @Override
    public void settle(Outcome outcome, @Nullable Object result) {
        finishWith(outcome, result);
        Stages<T> attached = stages;
        Runnable heldBack = attached == null ? null : attached.heldBack;
        if (heldBack != null) {
            heldBack.run();
        }
    }

    @Override
    public void settleAheadOfStages(Outcome outcome, @Nullable Object result) {
        SETTLING_AHEAD.set(this);
        try {
            finishWith(outcome, result);
        } finally {
            SETTLING_AHEAD.remove();
        }
    }

    private void finishWith(Outcome outcome, @Nullable Object result) {
        if (outcome == Outcome.SUCCEEDED) {
            finish(result, null);
        } else if (outcome == Outcome.CANCELLED) {
            finish(null, new CancellationException());
        } else {
            Throwable failure = (Throwable) requireNonNull(result);
            // A bare CancellationException would make the future say that it was cancelled.
            boolean wrap = outcome == Outcome.FAILED && (wrapsFailures || failure instanceof CancellationException);
            finish(null, wrap ? Failures.wrap(failure) : failure);
        }
    }

    @Override
    LinkedFuture<T> stageSource() {
        if (hasResult()) {
            return this;
        }
        if (stages == null) {
            Stages<T> made = new Stages<>(pool);
            new Link().to(this).from(made);
            if (STAGES.compareAndSet(this, null, made)) {
                passFailureTo(made);
                forward((value, failure) -> passOn(made, value, failure));
            }
        }
        return requireNonNull(stages);
    }

    private void passOn(Stages<T> attached, @Nullable T value, @Nullable Throwable failure) {
        if (failure != null && SETTLING_AHEAD.get() == this) {
            attached.heldBack = () -> attached.finish(null, failure);
        } else {
            attached.finish(value, failure);
        }
    }

    @Override
    public int getNumberOfDependents() {
        Stages<T> attached = stages;
        return attached == null
                ? super.getNumberOfDependents()
                : Math.max(super.getNumberOfDependents() - 1, 0) + attached.getNumberOfDependents();
    }

    /** The future that the stages are attached to. */
    private static final class Stages<T> extends PoolFuture<T> {

        /** What completes it, if that has been put off. */
        volatile @Nullable Runnable heldBack;

        Stages(FuturePool pool) {
            super(pool);
        }
    }
}
