package dev.pooled.runtime.future;

import dev.pooled.runtime.base.Failures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The future that a pool hands out. Each asynchronous stage is a task of its own, so it is counted, cancelled, timed out
 * and abandoned like any other.
 */
public class PoolFuture<T> extends ContextualFuture<T> {

    private static final StackWalker CALLERS = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    public PoolFuture(FuturePool pool) {
        super(pool);
    }

    /** Adds a callback of the pool's own to any stage. It carries no context, and counts as reading the result. */
    public static <U> void whenSettled(CompletionStage<U> stage, BiConsumer<? super U, ? super Throwable> callback) {
        if (stage instanceof PoolFuture<U> own) {
            own.markRead();
            own.plainWhenComplete(callback);
        } else {
            stage.whenComplete(callback);
        }
    }

    /** Has this future completed as another stage is, and returns it. */
    public final PoolFuture<T> mirror(CompletionStage<? extends T> other) {
        return relay(other, failure -> failure);
    }

    final PoolFuture<T> relay(CompletionStage<?> other, UnaryOperator<Throwable> translation) {
        BiConsumer<Object, Throwable> callback =
                (value, failure) -> finish(value, failure == null ? null : translation.apply(failure));
        if (other instanceof LinkedFuture<?> own) {
            LinkedFuture<?> source = own.stageSource();
            link(this, source);
            source.forward(callback);
        } else {
            other.whenComplete(callback);
        }
        return this;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return (hasResult() || !HangUp.spares(this)) && super.cancel(mayInterruptIfRunning);
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new PoolFuture<>(pool);
    }

    @Override
    public final Executor defaultExecutor() {
        return pool;
    }

    /** The JDK calls this on a stage that it combines with a plain future, and leaves no other sign of taking a failure that is there already. */
    @Override
    public CompletableFuture<T> toCompletableFuture() {
        if (hasFailed() && !hasStages && CALLERS.getCallerClass().getNestHost() == CompletableFuture.class) {
            markRead();
        }
        return this;
    }

    /** The JDK's minimal stage would drop the context. */
    @Override
    public final CompletionStage<T> minimalCompletionStage() {
        return new MinimalStage<T>(pool).relay(this, Failures::wrap);
    }

    @Override
    public final <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> action, Executor executor) {
        return applyAsync(stage(action, executor), action);
    }

    @Override
    public final CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> action, Executor executor) {
        return applyAsync(stage(action, executor), Actions.asFunction(action));
    }

    @Override
    public final CompletableFuture<Void> thenRunAsync(Runnable action, Executor executor) {
        return applyAsync(stage(action, executor), Actions.asFunction(action));
    }

    private <U> CompletableFuture<U> applyAsync(AsyncStage stage, Function<? super T, ? extends U> function) {
        return stage.completing(plainCompose(value -> stage.start(() -> function.apply(value))));
    }

    @Override
    public final <U> CompletableFuture<U> thenComposeAsync(
            Function<? super T, ? extends CompletionStage<U>> action, Executor executor) {
        AsyncStage stage = stage(action, executor);
        return stage.completing(plainCompose(value -> stage.startComposing(() -> action.apply(value))));
    }

    @Override
    public final <U, V> CompletableFuture<V> thenCombineAsync(
            CompletionStage<? extends U> other,
            BiFunction<? super T, ? super U, ? extends V> action,
            Executor executor) {
        return bothAsync(stage(action, executor), other, action);
    }

    @Override
    public final <U> CompletableFuture<Void> thenAcceptBothAsync(
            CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action, Executor executor) {
        return bothAsync(stage(action, executor), other, Actions.asBiFunction(action));
    }

    @Override
    public final CompletableFuture<Void> runAfterBothAsync(
            CompletionStage<?> other, Runnable action, Executor executor) {
        return bothAsync(stage(action, executor), other, Actions.asBiFunction(action));
    }

    private <U, V> CompletableFuture<V> bothAsync(
            AsyncStage stage,
            CompletionStage<? extends U> other,
            BiFunction<? super T, ? super U, ? extends V> function) {
        return startWhenReady(stage, plainBoth(other, (a, b) -> () -> function.apply(a, b)));
    }

    @Override
    public final <U> CompletableFuture<U> applyToEitherAsync(
            CompletionStage<? extends T> other, Function<? super T, U> action, Executor executor) {
        return eitherAsync(stage(action, executor), other, action);
    }

    @Override
    public final CompletableFuture<Void> acceptEitherAsync(
            CompletionStage<? extends T> other, Consumer<? super T> action, Executor executor) {
        return eitherAsync(stage(action, executor), other, Actions.asFunction(action));
    }

    @Override
    public final CompletableFuture<Void> runAfterEitherAsync(
            CompletionStage<?> other, Runnable action, Executor executor) {
        return eitherAsync(stage(action, executor), other, Actions.asFunction(action));
    }

    private <U> CompletableFuture<U> eitherAsync(
            AsyncStage stage, CompletionStage<?> other, Function<? super T, U> function) {
        return startWhenReady(stage, plainEither(other, value -> () -> function.apply(value)));
    }

    @Override
    public final <U> CompletableFuture<U> handleAsync(
            BiFunction<? super T, Throwable, ? extends U> action, Executor executor) {
        return startWhenReady(
                reader(action, executor), plainHandle((value, failure) -> () -> action.apply(value, failure)));
    }

    @Override
    public final CompletableFuture<T> whenCompleteAsync(
            BiConsumer<? super T, ? super Throwable> action, Executor executor) {
        AsyncStage stage = reader(action, executor);
        return startWhenReady(stage, plainHandle((value, failure) -> () -> {
            stage.inherit(failure);
            try {
                action.accept(value, failure);
                return value;
            } catch (Throwable own) {
                if (failure != null && own != failure) {
                    failure.addSuppressed(own);
                }
                throw own;
            }
        }));
    }

    @Override
    public final CompletableFuture<T> exceptionallyAsync(Function<Throwable, ? extends T> action, Executor executor) {
        AsyncStage stage = reader(action, executor);
        return stage.completing(plainRecoverWith(failure -> stage.start(() -> action.apply(failure))));
    }

    @Override
    public final CompletableFuture<T> exceptionallyComposeAsync(
            Function<Throwable, ? extends CompletionStage<T>> action, Executor executor) {
        AsyncStage stage = reader(action, executor);
        return stage.completing(plainRecoverWith(failure -> stage.startComposing(() -> action.apply(failure))));
    }

    @Override
    public CompletableFuture<T> completeAsync(Supplier<? extends T> supplier, Executor executor) {
        new AsyncStage(pool, supplier, executor).complete(this, supplier);
        return this;
    }

    private AsyncStage stage(Object action, Executor executor) {
        return new AsyncStage(pool, action, executor);
    }

    /** For an action that is given the failure. */
    private AsyncStage reader(Object action, Executor executor) {
        AsyncStage stage = stage(action, executor);
        markRead();
        return stage;
    }

    private static <U> CompletableFuture<U> startWhenReady(AsyncStage stage, PoolFuture<Supplier<?>> code) {
        return stage.completing(code.plainCompose(stage::start));
    }

    // The JDK's forms with no executor do not call those with one.

    @Override
    public final <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> action) {
        return thenApplyAsync(action, pool);
    }

    @Override
    public final CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> action) {
        return thenAcceptAsync(action, pool);
    }

    @Override
    public final CompletableFuture<Void> thenRunAsync(Runnable action) {
        return thenRunAsync(action, pool);
    }

    @Override
    public final <U> CompletableFuture<U> thenComposeAsync(Function<? super T, ? extends CompletionStage<U>> action) {
        return thenComposeAsync(action, pool);
    }

    @Override
    public final <U, V> CompletableFuture<V> thenCombineAsync(
            CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> action) {
        return thenCombineAsync(other, action, pool);
    }

    @Override
    public final <U> CompletableFuture<Void> thenAcceptBothAsync(
            CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action) {
        return thenAcceptBothAsync(other, action, pool);
    }

    @Override
    public final CompletableFuture<Void> runAfterBothAsync(CompletionStage<?> other, Runnable action) {
        return runAfterBothAsync(other, action, pool);
    }

    @Override
    public final <U> CompletableFuture<U> applyToEitherAsync(
            CompletionStage<? extends T> other, Function<? super T, U> action) {
        return applyToEitherAsync(other, action, pool);
    }

    @Override
    public final CompletableFuture<Void> acceptEitherAsync(
            CompletionStage<? extends T> other, Consumer<? super T> action) {
        return acceptEitherAsync(other, action, pool);
    }

    @Override
    public final CompletableFuture<Void> runAfterEitherAsync(CompletionStage<?> other, Runnable action) {
        return runAfterEitherAsync(other, action, pool);
    }

    @Override
    public final <U> CompletableFuture<U> handleAsync(BiFunction<? super T, Throwable, ? extends U> action) {
        return handleAsync(action, pool);
    }

    @Override
    public final CompletableFuture<T> whenCompleteAsync(BiConsumer<? super T, ? super Throwable> action) {
        return whenCompleteAsync(action, pool);
    }

    @Override
    public final CompletableFuture<T> exceptionallyAsync(Function<Throwable, ? extends T> action) {
        return exceptionallyAsync(action, pool);
    }

    @Override
    public final CompletableFuture<T> exceptionallyComposeAsync(
            Function<Throwable, ? extends CompletionStage<T>> action) {
        return exceptionallyComposeAsync(action, pool);
    }

    @Override
    public final CompletableFuture<T> completeAsync(Supplier<? extends T> supplier) {
        return completeAsync(supplier, pool);
    }
}
