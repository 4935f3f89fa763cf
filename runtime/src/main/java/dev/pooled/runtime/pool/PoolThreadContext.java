package dev.pooled.runtime.pool;

import static java.util.Objects.requireNonNull;

import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.future.Attachment;
import dev.pooled.runtime.future.MinimalStage;
import dev.pooled.runtime.future.PoolFuture;
import io.smallrye.context.impl.Contextualized;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.microprofile.context.ThreadContext;

/** A pool's way with context, for actions and stages that run elsewhere. */
record PoolThreadContext(ManagedPool pool) implements ThreadContext {

    private Attachment attach(Object action) {
        if (requireNonNull(action) instanceof Contextualized) {
            throw new IllegalArgumentException("The action has a context already");
        }
        return Attachment.here(pool);
    }

    @Override
    public Executor currentContextExecutor() {
        Attachment attachment = Attachment.here(pool);
        return attachment::run;
    }

    @Override
    public <R> Callable<R> contextualCallable(Callable<R> callable) {
        Attachment attachment = attach(callable);
        return (Callable<R> & Contextualized) () -> attachment.get(() -> {
            try {
                return callable.call();
            } catch (Exception e) {
                throw Failures.<RuntimeException>rethrow(e);
            }
        });
    }

    @Override
    public <T, U> BiConsumer<T, U> contextualConsumer(BiConsumer<T, U> consumer) {
        Attachment attachment = attach(consumer);
        return (BiConsumer<T, U> & Contextualized) (t, u) -> attachment.run(() -> consumer.accept(t, u));
    }

    @Override
    public <T> Consumer<T> contextualConsumer(Consumer<T> consumer) {
        Attachment attachment = attach(consumer);
        return (Consumer<T> & Contextualized) t -> attachment.run(() -> consumer.accept(t));
    }

    @Override
    public <T, U, R> BiFunction<T, U, R> contextualFunction(BiFunction<T, U, R> function) {
        Attachment attachment = attach(function);
        return (BiFunction<T, U, R> & Contextualized) (t, u) -> attachment.get(() -> function.apply(t, u));
    }

    @Override
    public <T, R> Function<T, R> contextualFunction(Function<T, R> function) {
        Attachment attachment = attach(function);
        return (Function<T, R> & Contextualized) t -> attachment.get(() -> function.apply(t));
    }

    @Override
    public Runnable contextualRunnable(Runnable runnable) {
        Attachment attachment = attach(runnable);
        return (Runnable & Contextualized) () -> attachment.run(runnable);
    }

    @Override
    public <R> Supplier<R> contextualSupplier(Supplier<R> supplier) {
        Attachment attachment = attach(supplier);
        return (Supplier<R> & Contextualized) () -> attachment.get(supplier);
    }

    @Override
    public <T> CompletableFuture<T> withContextCapture(CompletableFuture<T> stage) {
        return new PoolFuture<T>(pool).mirror(stage);
    }

    @Override
    public <T> CompletionStage<T> withContextCapture(CompletionStage<T> stage) {
        return new MinimalStage<T>(pool).mirror(stage);
    }
}
