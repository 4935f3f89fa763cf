package dev.pooled.runtime.future;

import dev.pooled.runtime.base.Failures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A stage that its readers cannot complete. As in the JDK, it refuses all that {@link CompletionStage} does not have. */
public final class MinimalStage<T> extends PoolFuture<T> {

    public MinimalStage(FuturePool pool) {
        super(pool);
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new MinimalStage<>(pool);
    }

    @Override
    public CompletableFuture<T> toCompletableFuture() {
        return new PoolFuture<T>(pool).relay(this, Failures::wrap);
    }

    private static UnsupportedOperationException refusal() {
        return new UnsupportedOperationException("This is only a CompletionStage. Call toCompletableFuture() first.");
    }

    /** Overrides the method of Java 19 and later. */
    @SuppressWarnings("DoNotCallSuggester")
    public T resultNow() {
        throw refusal();
    }

    @Override
    public T get() {
        throw refusal();
    }

    @Override
    public T get(long timeout, TimeUnit unit) {
        throw refusal();
    }

    @Override
    public T getNow(T valueIfAbsent) {
        throw refusal();
    }

    @Override
    public T join() {
        throw refusal();
    }

    @Override
    public Throwable exceptionNow() {
        throw refusal();
    }

    @Override
    public boolean complete(T value) {
        throw refusal();
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        throw refusal();
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        throw refusal();
    }

    @Override
    public void obtrudeValue(T value) {
        throw refusal();
    }

    @Override
    public void obtrudeException(Throwable failure) {
        throw refusal();
    }

    @Override
    public boolean isDone() {
        throw refusal();
    }

    @Override
    public boolean isCancelled() {
        throw refusal();
    }

    @Override
    public boolean isCompletedExceptionally() {
        throw refusal();
    }

    @Override
    public int getNumberOfDependents() {
        throw refusal();
    }

    @Override
    public CompletableFuture<T> completeAsync(Supplier<? extends T> supplier, Executor executor) {
        throw refusal();
    }

    @Override
    public CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
        throw refusal();
    }

    @Override
    public CompletableFuture<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
        throw refusal();
    }
}
