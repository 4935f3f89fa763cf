package dev.pooled.runtime.pool;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.PoolExecutor;
import dev.pooled.TaskPriority;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.TaskKey;
import dev.pooled.runtime.engine.TaskOptions;
import dev.pooled.runtime.future.PoolFuture;
import dev.pooled.runtime.future.StageExecutor;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.microprofile.context.ThreadContext;
import org.jspecify.annotations.Nullable;

/** The executor over a pool, and over each of its views. */
public abstract class AbstractPoolExecutor implements PoolExecutor, StageExecutor {

    private final Dispatcher dispatcher;
    private final TaskOptions options;

    AbstractPoolExecutor(Dispatcher dispatcher, TaskOptions options) {
        this.options = options;
        this.dispatcher = dispatcher;
    }

    public final Dispatcher dispatcher() {
        return dispatcher;
    }

    @Override
    public final TaskContext captureContext() {
        return dispatcher.captureContext();
    }

    @Override
    public final StageSubmitter prepareStage(Object action, TaskContext context) {
        return dispatcher.prepareStage(action, context, options);
    }

    @Override
    public PoolExecutor withKey(@Nullable Object key) {
        if (dispatcher.hasDurableKeys) {
            throw new IllegalStateException(
                    "Pool " + dispatcher.engine().pool()
                            + " has durable methods with a @PoolKey, and tasks in memory cannot share their keys. Use another pool.");
        }
        return new PoolView(dispatcher, options.withKey(TaskKey.of(key)));
    }

    @Override
    public PoolExecutor withPriority(TaskPriority priority) {
        return new PoolView(dispatcher, options.withPriority(priority));
    }

    @Override
    public <T, R> CompletableFuture<List<R>> map(
            Iterable<? extends T> input, Function<? super T, ? extends R> function) {
        return map(input, maxSize(), function);
    }

    @Override
    public <T, R> CompletableFuture<List<R>> map(
            Iterable<? extends T> input, int window, Function<? super T, ? extends R> function) {
        return new FanOut<T, R>(dispatcher, input, window, function, function, true).submit(options);
    }

    @Override
    public <T> CompletableFuture<Void> forEach(Iterable<? extends T> input, Consumer<? super T> action) {
        return forEach(input, maxSize(), action);
    }

    @Override
    public <T> CompletableFuture<Void> forEach(Iterable<? extends T> input, int window, Consumer<? super T> action) {
        Function<T, Boolean> function = item -> {
            action.accept(item);
            return true;
        };
        return new FanOut<T, Boolean>(dispatcher, input, window, function, action, false).submit(options);
    }

    private int maxSize() {
        return dispatcher.engine().snapshot().limits().maxSize();
    }

    @Override
    public void execute(Runnable command) {
        dispatcher.execute(command, options);
    }

    @Override
    public <T> Future<T> submit(Callable<T> task) {
        return dispatcher.callables.submit(task, options);
    }

    @Override
    public <T> Future<T> submit(Runnable task, T result) {
        Supplier<T> code = () -> {
            task.run();
            return result;
        };
        return dispatcher.suppliers.submit(new Bodies.Wrapped(code, requireNonNull(task), "run"), options);
    }

    @Override
    public Future<?> submit(Runnable task) {
        return runAsync(task);
    }

    @Override
    public CompletableFuture<Void> runAsync(Runnable runnable) {
        return dispatcher.runnables.submit(runnable, options);
    }

    @Override
    public <U> CompletableFuture<U> supplyAsync(Supplier<U> supplier) {
        return dispatcher.suppliers.submit(new Bodies.Wrapped(requireNonNull(supplier), supplier, "get"), options);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks) throws InterruptedException {
        return invokeAll(tasks, Long.MAX_VALUE, NANOSECONDS);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException {
        return new Batch<T>(dispatcher, options, tasks, unit.toNanos(timeout)).all();
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks) throws InterruptedException, ExecutionException {
        try {
            return invokeAny(tasks, Long.MAX_VALUE, NANOSECONDS);
        } catch (TimeoutException e) {
            throw new IllegalStateException("A wait without limit timed out", e);
        }
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return new Batch<T>(dispatcher, options, tasks, unit.toNanos(timeout)).any();
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new PoolFuture<>(dispatcher);
    }

    @Override
    public <U> CompletableFuture<U> completedFuture(U value) {
        CompletableFuture<U> future = newIncompleteFuture();
        future.complete(value);
        return future;
    }

    @Override
    public <U> CompletionStage<U> completedStage(U value) {
        return copy((CompletionStage<U>) CompletableFuture.completedFuture(value));
    }

    @Override
    public <U> CompletableFuture<U> failedFuture(Throwable failure) {
        CompletableFuture<U> future = newIncompleteFuture();
        future.completeExceptionally(failure);
        return future;
    }

    @Override
    public <U> CompletionStage<U> failedStage(Throwable failure) {
        return copy((CompletionStage<U>) CompletableFuture.<U>failedFuture(failure));
    }

    @Override
    public <T> CompletableFuture<T> copy(CompletableFuture<T> stage) {
        return getThreadContext().withContextCapture(stage);
    }

    @Override
    public <T> CompletionStage<T> copy(CompletionStage<T> stage) {
        return getThreadContext().withContextCapture(stage);
    }

    @Override
    public ThreadContext getThreadContext() {
        return new PoolThreadContext(dispatcher);
    }

    @Override
    public void shutdown() {
        throw ownedByApplication();
    }

    @Override
    public List<Runnable> shutdownNow() {
        throw ownedByApplication();
    }

    private IllegalStateException ownedByApplication() {
        return new IllegalStateException("Pool " + dispatcher.engine().pool()
                + " stops with the application. To wait for its tasks, use awaitIdle.");
    }

    @Override
    public boolean isShutdown() {
        return !dispatcher.engine().isOpen();
    }

    @Override
    public boolean isTerminated() {
        return dispatcher.engine().isStopped() && dispatcher.engine().awaitIdle(0);
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return dispatcher.engine().awaitTermination(unit.toNanos(timeout));
    }
}
