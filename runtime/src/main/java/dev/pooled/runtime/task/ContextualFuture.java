package dev.pooled.runtime.task;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs each synchronous stage in the context of the code that attached it, whichever thread completes the future. */
abstract class ContextualFuture<T> extends TaskFuture<T> {

    ContextualFuture(Dispatcher dispatcher) {
        super(dispatcher);
    }

    final Attachment attach(Object action) {
        requireNonNull(action);
        markRead();
        return Attachment.here(dispatcher.contexts());
    }

    @Override
    public final <U> CompletableFuture<U> thenApply(Function<? super T, ? extends U> action) {
        return super.thenApply(attach(action).function(action));
    }

    @Override
    public final CompletableFuture<Void> thenAccept(Consumer<? super T> action) {
        return super.thenAccept(attach(action).consumer(action));
    }

    @Override
    public final CompletableFuture<Void> thenRun(Runnable action) {
        return super.thenRun(attach(action).runnable(action));
    }

    @Override
    public final <U> CompletableFuture<U> thenCompose(Function<? super T, ? extends CompletionStage<U>> action) {
        return super.thenCompose(attach(action).function(action));
    }

    @Override
    public final <U, V> CompletableFuture<V> thenCombine(
            CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> action) {
        return super.thenCombine(other, attach(action).biFunction(action));
    }

    @Override
    public final <U> CompletableFuture<Void> thenAcceptBoth(
            CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action) {
        return super.thenAcceptBoth(other, attach(action).biConsumer(action));
    }

    @Override
    public final CompletableFuture<Void> runAfterBoth(CompletionStage<?> other, Runnable action) {
        return super.runAfterBoth(other, attach(action).runnable(action));
    }

    @Override
    public final <U> CompletableFuture<U> applyToEither(
            CompletionStage<? extends T> other, Function<? super T, U> action) {
        return super.applyToEither(other, attach(action).function(action));
    }

    @Override
    public final CompletableFuture<Void> acceptEither(CompletionStage<? extends T> other, Consumer<? super T> action) {
        return super.acceptEither(other, attach(action).consumer(action));
    }

    @Override
    public final CompletableFuture<Void> runAfterEither(CompletionStage<?> other, Runnable action) {
        return super.runAfterEither(other, attach(action).runnable(action));
    }

    @Override
    public final <U> CompletableFuture<U> handle(BiFunction<? super T, Throwable, ? extends U> action) {
        return super.handle(attach(action).biFunction(action));
    }

    @Override
    public final CompletableFuture<T> whenComplete(BiConsumer<? super T, ? super Throwable> action) {
        return super.whenComplete(attach(action).biConsumer(action));
    }

    @Override
    public final CompletableFuture<T> exceptionally(Function<Throwable, ? extends T> action) {
        return super.exceptionally(attach(action).function(action));
    }

    @Override
    public final CompletableFuture<T> exceptionallyCompose(Function<Throwable, ? extends CompletionStage<T>> action) {
        return super.exceptionallyCompose(attach(action).function(action));
    }

    @Override
    public final CompletableFuture<T> copy() {
        markRead();
        return super.copy();
    }

    /** The JDK's minimal stage would drop the context. */
    @Override
    public final CompletionStage<T> minimalCompletionStage() {
        return copy();
    }
}
