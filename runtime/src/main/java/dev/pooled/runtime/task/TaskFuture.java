package dev.pooled.runtime.task;

import dev.pooled.Outcome;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A future that stands for a task: cancelling it reaches the task, and it knows whether anyone has looked at it. */
abstract class TaskFuture<T> extends CompletableFuture<T> {

    final Dispatcher dispatcher;

    /** Null once the task has ended, so that a future that is kept keeps neither arguments nor context alive. */
    private volatile @Nullable PoolTask<?> task;

    /** Checked a monitor interval after a failure, so it needs no fence. */
    private boolean read;

    TaskFuture(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    final void standFor(PoolTask<?> owner) {
        task = owner;
    }

    /** The future that the application holds for this one. */
    TaskFuture<?> held() {
        return this;
    }

    /** The future of the task that this one waits for. */
    TaskFuture<?> awaited() {
        return this;
    }

    @SuppressWarnings({"unchecked", "NullAway"})
    final void settle(Outcome outcome, @Nullable Object result) {
        switch (outcome) {
            case SUCCEEDED -> complete((T) result);
            case CANCELLED -> super.cancel(false);
            default -> completeExceptionally((Throwable) result);
        }
        task = null;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        PoolTask<?> own = task;
        if (own != null && !own.cancel(mayInterruptIfRunning)) {
            // The task ended first, and this future must be done, with that outcome, before cancel returns.
            own.publish();
        }
        return super.cancel(mayInterruptIfRunning);
    }

    /** Adds a callback of the pool's own to any stage. */
    static <U> void whenSettled(CompletionStage<U> stage, BiConsumer<? super U, ? super Throwable> callback) {
        if (stage instanceof TaskFuture<U> own) {
            own.whenSettled(callback);
        } else {
            stage.whenComplete(callback);
        }
    }

    /** Adds a callback of the pool's own. It needs no context, and neither do the plain stages below. */
    public final void whenSettled(BiConsumer<? super T, ? super Throwable> callback) {
        markRead();
        super.whenComplete(callback);
    }

    final <U> CompletableFuture<U> plainHandle(BiFunction<? super T, Throwable, ? extends U> function) {
        return super.handle(function);
    }

    final <U> CompletableFuture<U> plainCompose(Function<? super T, ? extends CompletionStage<U>> function) {
        return super.thenCompose(function);
    }

    final <U, V> CompletableFuture<V> plainCombine(CompletionStage<U> other, BiFunction<T, U, V> function) {
        return super.thenCombine(other, function);
    }

    final <U> CompletableFuture<U> plainEither(CompletionStage<? extends T> other, Function<T, U> function) {
        return super.applyToEither(other, function);
    }

    final CompletableFuture<Void> plainAfterEither(CompletionStage<?> other) {
        return super.runAfterEither(other, () -> {});
    }

    final void markRead() {
        read = true;
    }

    /** Call before completion, which forgets those that attached themselves unseen, as {@code allOf} does. */
    final void countDependentsAsReaders() {
        TaskFuture<?> held = held();
        if (held.getNumberOfDependents() > 0) {
            held.markRead();
        }
    }

    final boolean isRead() {
        return held().read;
    }

    @Override
    public final T join() {
        prepareToWait(true);
        return super.join();
    }

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        prepareToWait(true);
        return super.get();
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        boolean readBefore = read;
        prepareToWait(false);
        try {
            return super.get(timeout, unit);
        } catch (TimeoutException e) {
            // Whoever gave up waiting has not seen the failure that may follow.
            read = readBefore;
            throw e;
        }
    }

    private void prepareToWait(boolean withoutLimit) {
        markRead();
        if (isDone()) {
            return;
        }
        TaskFuture<?> awaited = awaited();
        PoolTask<?> own = awaited.task;
        if (withoutLimit && own != null) {
            awaited.dispatcher.admission.helpWith(own);
        }
        dispatcher.engine.spinFor(this);
    }

    @Override
    public final T getNow(T valueIfAbsent) {
        read |= isDone();
        return super.getNow(valueIfAbsent);
    }

    @Override
    public final CompletableFuture<T> toCompletableFuture() {
        markRead();
        return this;
    }
}
