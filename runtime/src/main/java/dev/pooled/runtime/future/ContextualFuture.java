package dev.pooled.runtime.future;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs each synchronous stage in the context of the code that attached it, whichever thread completes the future. */
abstract class ContextualFuture<T> extends ReadableFuture<T> {

    ContextualFuture(FuturePool pool) {
        super(pool);
    }

    private StageAction stage(Object action) {
        return new StageAction(pool, requireNonNull(action), Attachment.here(pool));
    }

    /** For an action that is given the failure. */
    private StageAction reader(Object action) {
        StageAction stage = stage(action);
        markRead();
        return stage;
    }

    @Override
    public final <U> CompletableFuture<U> thenApply(Function<? super T, ? extends U> action) {
        return apply(stage(action), action);
    }

    private <U> CompletableFuture<U> apply(StageAction stage, Function<? super T, ? extends U> function) {
        return stage.completing(plainApply(value -> stage.run(() -> function.apply(value))));
    }

    @Override
    public final CompletableFuture<Void> thenAccept(Consumer<? super T> action) {
        return apply(stage(action), Actions.asFunction(action));
    }

    @Override
    public final CompletableFuture<Void> thenRun(Runnable action) {
        return apply(stage(action), Actions.asFunction(action));
    }

    @Override
    public final <U> CompletableFuture<U> thenCompose(Function<? super T, ? extends CompletionStage<U>> action) {
        StageAction stage = stage(action);
        return stage.completing(plainCompose(value -> stage.runComposing(() -> action.apply(value))));
    }

    @Override
    public final <U, V> CompletableFuture<V> thenCombine(
            CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> action) {
        return both(stage(action), other, action);
    }

    private <U, V> CompletableFuture<V> both(
            StageAction stage,
            CompletionStage<? extends U> other,
            BiFunction<? super T, ? super U, ? extends V> function) {
        return stage.completing(this.<U, V>plainBoth(other, (a, b) -> stage.run(() -> function.apply(a, b))));
    }

    @Override
    public final <U> CompletableFuture<Void> thenAcceptBoth(
            CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action) {
        return both(stage(action), other, Actions.asBiFunction(action));
    }

    @Override
    public final CompletableFuture<Void> runAfterBoth(CompletionStage<?> other, Runnable action) {
        return both(stage(action), other, Actions.asBiFunction(action));
    }

    @Override
    public final <U> CompletableFuture<U> applyToEither(
            CompletionStage<? extends T> other, Function<? super T, U> action) {
        return either(stage(action), other, action);
    }

    @Override
    public final CompletableFuture<Void> acceptEither(CompletionStage<? extends T> other, Consumer<? super T> action) {
        return either(stage(action), other, Actions.asFunction(action));
    }

    @Override
    public final CompletableFuture<Void> runAfterEither(CompletionStage<?> other, Runnable action) {
        return either(stage(action), other, Actions.asFunction(action));
    }

    private <U> CompletableFuture<U> either(
            StageAction stage, CompletionStage<?> other, Function<? super T, U> action) {
        return stage.completing(plainEither(other, value -> stage.run(() -> action.apply(value))));
    }

    @Override
    public final <U> CompletableFuture<U> handle(BiFunction<? super T, Throwable, ? extends U> action) {
        StageAction stage = reader(action);
        return stage.completing(plainHandle((value, failure) -> stage.run(() -> action.apply(value, failure))));
    }

    @Override
    public final CompletableFuture<T> whenComplete(BiConsumer<? super T, ? super Throwable> action) {
        StageAction stage = reader(action);
        BiFunction<T, Throwable, Void> function = Actions.asBiFunction(action);
        return stage.completing(plainWhenComplete((value, failure) -> stage.run(() -> function.apply(value, failure))));
    }

    @Override
    public final CompletableFuture<T> exceptionally(Function<Throwable, ? extends T> action) {
        StageAction stage = reader(action);
        return stage.completing(plainRecover(failure -> stage.run(() -> action.apply(failure))));
    }

    @Override
    public final CompletableFuture<T> exceptionallyCompose(Function<Throwable, ? extends CompletionStage<T>> action) {
        StageAction stage = reader(action);
        return stage.completing(plainRecoverWith(failure -> stage.runComposing(() -> action.apply(failure))));
    }

    @Override
    public final CompletableFuture<T> copy() {
        return plainApply(value -> value);
    }
}
