package dev.pooled.runtime.task;

import static java.util.Objects.requireNonNull;

import dev.pooled.runtime.context.Failures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The future that a pool hands out. Each asynchronous stage is a task of its own, started by a synchronous one. So it
 * is counted, cancelled, timed out and abandoned like any task, and a long chain needs no deep stack.
 */
public class PoolFuture<T> extends ContextualFuture<T> {

    PoolFuture(Dispatcher dispatcher) {
        super(dispatcher);
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new StageFuture<>(dispatcher);
    }

    @Override
    public Executor defaultExecutor() {
        return dispatcher;
    }

    @Override
    public <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> action) {
        return thenApplyAsync(action, dispatcher);
    }

    @Override
    public <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> action, Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(plainCompose(value -> stage.start(() -> action.apply(value))));
    }

    @Override
    public CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> action) {
        return thenAcceptAsync(action, dispatcher);
    }

    @Override
    public CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> action, Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(plainCompose(value -> stage.startAction(() -> action.accept(value))));
    }

    @Override
    public CompletableFuture<Void> thenRunAsync(Runnable action) {
        return thenRunAsync(action, dispatcher);
    }

    @Override
    public CompletableFuture<Void> thenRunAsync(Runnable action, Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(plainCompose(value -> stage.startAction(action)));
    }

    @Override
    public <U> CompletableFuture<U> thenComposeAsync(Function<? super T, ? extends CompletionStage<U>> action) {
        return thenComposeAsync(action, dispatcher);
    }

    @Override
    public <U> CompletableFuture<U> thenComposeAsync(
            Function<? super T, ? extends CompletionStage<U>> action, Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(plainCompose(value -> stage.startComposed(() -> action.apply(value))));
    }

    @Override
    public <U, V> CompletableFuture<V> thenCombineAsync(
            CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> action) {
        return thenCombineAsync(other, action, dispatcher);
    }

    @Override
    public <U, V> CompletableFuture<V> thenCombineAsync(
            CompletionStage<? extends U> other,
            BiFunction<? super T, ? super U, ? extends V> action,
            Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(flatten(plainCombine(other, (a, b) -> stage.start(() -> action.apply(a, b)))));
    }

    @Override
    public <U> CompletableFuture<Void> thenAcceptBothAsync(
            CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action) {
        return thenAcceptBothAsync(other, action, dispatcher);
    }

    @Override
    public <U> CompletableFuture<Void> thenAcceptBothAsync(
            CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action, Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(flatten(plainCombine(other, (a, b) -> stage.startAction(() -> action.accept(a, b)))));
    }

    @Override
    public CompletableFuture<Void> runAfterBothAsync(CompletionStage<?> other, Runnable action) {
        return runAfterBothAsync(other, action, dispatcher);
    }

    @Override
    public CompletableFuture<Void> runAfterBothAsync(CompletionStage<?> other, Runnable action, Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(flatten(plainCombine(other, (a, b) -> stage.startAction(action))));
    }

    @Override
    public <U> CompletableFuture<U> applyToEitherAsync(
            CompletionStage<? extends T> other, Function<? super T, U> action) {
        return applyToEitherAsync(other, action, dispatcher);
    }

    @Override
    public <U> CompletableFuture<U> applyToEitherAsync(
            CompletionStage<? extends T> other, Function<? super T, U> action, Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(flatten(plainEither(other, value -> stage.start(() -> action.apply(value)))));
    }

    @Override
    public CompletableFuture<Void> acceptEitherAsync(CompletionStage<? extends T> other, Consumer<? super T> action) {
        return acceptEitherAsync(other, action, dispatcher);
    }

    @Override
    public CompletableFuture<Void> acceptEitherAsync(
            CompletionStage<? extends T> other, Consumer<? super T> action, Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(flatten(plainEither(other, value -> stage.startAction(() -> action.accept(value)))));
    }

    @Override
    public CompletableFuture<Void> runAfterEitherAsync(CompletionStage<?> other, Runnable action) {
        return runAfterEitherAsync(other, action, dispatcher);
    }

    @Override
    public CompletableFuture<Void> runAfterEitherAsync(CompletionStage<?> other, Runnable action, Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(own(plainAfterEither(other)).plainCompose(done -> stage.startAction(action)));
    }

    @Override
    public <U> CompletableFuture<U> handleAsync(BiFunction<? super T, Throwable, ? extends U> action) {
        return handleAsync(action, dispatcher);
    }

    @Override
    public <U> CompletableFuture<U> handleAsync(
            BiFunction<? super T, Throwable, ? extends U> action, Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(flatten(plainHandle((value, failure) -> stage.start(() -> action.apply(value, failure)))));
    }

    @Override
    public CompletableFuture<T> whenCompleteAsync(BiConsumer<? super T, ? super Throwable> action) {
        return whenCompleteAsync(action, dispatcher);
    }

    @Override
    public CompletableFuture<T> whenCompleteAsync(BiConsumer<? super T, ? super Throwable> action, Executor executor) {
        Stage stage = stage(action, executor);
        CompletableFuture<Void> acted =
                flatten(plainHandle((value, failure) -> stage.startAction(() -> action.accept(value, failure))));
        return stage.heldAs(own(acted).plainHandle((done, actionFailure) -> ownResultUnless(actionFailure)));
    }

    @Override
    public CompletableFuture<T> exceptionallyAsync(Function<Throwable, ? extends T> action) {
        return exceptionallyAsync(action, dispatcher);
    }

    @Override
    public CompletableFuture<T> exceptionallyAsync(Function<Throwable, ? extends T> action, Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(flatten(
                plainHandle((value, failure) -> failure == null ? this : stage.start(() -> action.apply(failure)))));
    }

    @Override
    public CompletableFuture<T> exceptionallyComposeAsync(Function<Throwable, ? extends CompletionStage<T>> action) {
        return exceptionallyComposeAsync(action, dispatcher);
    }

    @Override
    public CompletableFuture<T> exceptionallyComposeAsync(
            Function<Throwable, ? extends CompletionStage<T>> action, Executor executor) {
        Stage stage = stage(action, executor);
        return stage.heldAs(flatten(plainHandle(
                (value, failure) -> failure == null ? this : stage.startComposed(() -> action.apply(failure)))));
    }

    @Override
    public CompletableFuture<T> completeAsync(Supplier<? extends T> supplier) {
        return completeAsync(supplier, dispatcher);
    }

    @Override
    public CompletableFuture<T> completeAsync(Supplier<? extends T> supplier, Executor executor) {
        Stage stage = new Stage(Attachment.here(dispatcher.contexts()), requireNonNull(supplier), executor);
        return stage.heldAs(completeFrom(stage.start(supplier)));
    }

    PoolFuture<T> completeFrom(CompletionStage<T> other) {
        whenSettled(other, (value, failure) -> {
            if (failure == null) {
                complete(value);
            } else {
                completeExceptionally(failure);
            }
        });
        return this;
    }

    private Stage stage(Object action, Executor executor) {
        return new Stage(attach(action), action, executor);
    }

    /** As in the JDK, this future's own failure goes before that of a {@code whenComplete} action. */
    private T ownResultUnless(@Nullable Throwable actionFailure) {
        if (actionFailure == null || isCompletedExceptionally()) {
            return join();
        }
        throw Failures.<RuntimeException>rethrow(actionFailure);
    }

    private static <U> CompletableFuture<U> flatten(CompletableFuture<CompletionStage<U>> nested) {
        return own(nested).plainCompose(stage -> stage);
    }

    private static <U> TaskFuture<U> own(CompletableFuture<U> dependent) {
        return (TaskFuture<U>) dependent;
    }
}
