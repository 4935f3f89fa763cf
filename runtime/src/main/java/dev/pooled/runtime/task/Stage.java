package dev.pooled.runtime.task;

import static java.util.Objects.requireNonNull;

import io.quarkus.arc.ClientProxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An asynchronous stage between being attached and being started: the context of whoever attached it, and its executor. */
final class Stage {

    private final Attachment attachment;
    private final Object action;
    private final Executor executor;
    private final @Nullable Dispatcher pool;
    private final @Nullable Decoration decoration;

    // Either may be set first, by different threads.
    private volatile @Nullable TaskFuture<?> dependent;
    private volatile @Nullable StageFuture<?> started;

    Stage(Attachment attachment, Object action, Executor executor) {
        this.attachment = attachment;
        this.action = action;
        this.executor = requireNonNull(executor);
        this.pool = poolBehind(executor);
        this.decoration = pool == null ? null : pool.decorate();
    }

    private static @Nullable Dispatcher poolBehind(Executor executor) {
        if (executor instanceof Dispatcher dispatcher) {
            return dispatcher;
        }
        return ClientProxy.unwrap(executor) instanceof PoolExecutor own ? own.dispatcher() : null;
    }

    <U> CompletableFuture<U> start(Supplier<? extends U> code) {
        return pool == null
                ? CompletableFuture.supplyAsync(() -> attachment.get(code), executor)
                : submit(pool, code, false);
    }

    @SuppressWarnings("NullAway")
    CompletableFuture<Void> startAction(Runnable code) {
        return start(() -> {
            code.run();
            return null;
        });
    }

    <U> CompletionStage<U> startComposed(Supplier<? extends CompletionStage<U>> code) {
        Supplier<CompletionStage<U>> checked = () -> requireNonNull(code.get());
        return pool == null
                ? this.<CompletionStage<U>>start(checked).thenCompose(stage -> stage)
                : submit(pool, checked, true);
    }

    private <U> CompletableFuture<U> submit(Dispatcher target, Supplier<?> code, boolean composes) {
        StageFuture<U> future = new StageFuture<>(target);
        Bodies.Wrapped work = new Bodies.Wrapped(code, action, code == action ? "get" : "apply");
        PoolTask<?> task = target.stageSite(composes).newTask(work, future, attachment.context(), decoration);
        started = future;
        link();
        return attachment.onItsBehalf(() -> {
            task.submit();
            return future;
        });
    }

    /** Ties the future that the application gets to the task, so that cancelling and reading it get through. */
    <U> CompletableFuture<U> heldAs(CompletableFuture<U> future) {
        dependent = (TaskFuture<?>) future;
        link();
        return future;
    }

    private void link() {
        TaskFuture<?> held = dependent;
        StageFuture<?> source = started;
        if (held != null && source != null) {
            source.relayTo(held);
        }
    }
}
