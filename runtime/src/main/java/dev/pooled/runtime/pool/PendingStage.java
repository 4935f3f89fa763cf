package dev.pooled.runtime.pool;

import static java.util.Objects.requireNonNull;

import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.context.TaskScope;
import dev.pooled.runtime.context.Unfinished;
import dev.pooled.runtime.future.MinimalStage;
import dev.pooled.runtime.future.PoolFuture;
import dev.pooled.runtime.scheduler.Continuation;
import io.smallrye.context.ContextualCompletableFuture;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A stage that a body returned unfinished. It keeps the task's request scope alive until it ends or is given up. */
final class PendingStage implements Continuation, Unfinished {

    private final CompletionStage<?> stage;
    private final TaskContext context;
    private final TaskScope scope;
    private final AtomicReference<BiConsumer<@Nullable Object, @Nullable Throwable>> listener = new AtomicReference<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    PendingStage(CompletionStage<?> stage, TaskContext context, TaskScope scope) {
        this.stage = stage;
        this.context = context;
        this.scope = scope;
    }

    /** The result of a future that a body returned, which is done or else can only be waited for. */
    static @Nullable Object valueOf(@Nullable Future<?> returned) throws InterruptedException {
        if (returned instanceof CompletableFuture<?> future && future.isCancelled()) {
            // On newer JDKs, get() throws an exception of its own in place of this one.
            throw Failures.<RuntimeException>rethrow(
                    future.handle((value, failure) -> failure).join());
        }
        try {
            return returned == null ? null : returned.get();
        } catch (ExecutionException e) {
            throw Failures.<RuntimeException>rethrow(Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    static boolean isKnownToBeDone(CompletionStage<?> stage) {
        // Other subclasses, such as the JDK's minimal stage, may refuse to be asked.
        boolean mayAsk = stage.getClass() == CompletableFuture.class
                || stage.getClass() == ContextualCompletableFuture.class
                || (stage instanceof PoolFuture && !(stage instanceof MinimalStage))
                || stage instanceof Subscription;
        return mayAsk && ((Future<?>) stage).isDone();
    }

    @Override
    public void whenDone(BiConsumer<@Nullable Object, @Nullable Throwable> callback) {
        if (listener.compareAndSet(null, callback)) {
            PoolFuture.whenSettled(stage, relayTo(listener));
        }
    }

    /** Static, so that a shared stage that outlives the task holds the listener alone, which closing empties. */
    private static BiConsumer<Object, Throwable> relayTo(
            AtomicReference<BiConsumer<@Nullable Object, @Nullable Throwable>> listener) {
        return (value, failure) ->
                requireNonNull(listener.get()).accept(value, failure == null ? null : Failures.unwrap(failure));
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        listener.set((value, failure) -> {});
        try {
            stop();
        } finally {
            context.destroy(scope);
        }
    }

    /** A subscription is this task's alone. Any other stage may be shared, so it is left to run. */
    @Override
    public void stop() {
        if (stage instanceof Subscription subscription) {
            subscription.unsubscribe();
        }
    }
}
