package dev.pooled.runtime.pool;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.PoolExecutor;
import dev.pooled.TaskInfo;
import dev.pooled.TaskPriority;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.future.CallFuture;
import dev.pooled.runtime.future.FuturePool;
import dev.pooled.runtime.future.PoolFuture;
import dev.pooled.runtime.future.Producer;
import dev.pooled.runtime.future.Promise;
import dev.pooled.runtime.scheduler.TaskKey;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Traits;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.microprofile.context.ThreadContext;
import org.jspecify.annotations.Nullable;

/** The executor over a pool, and over each of its views. */
public abstract class AbstractPoolExecutor implements PoolExecutor, FuturePool {

    final TaskOptions options;

    AbstractPoolExecutor(TaskOptions options) {
        this.options = options;
    }

    abstract ManagedPool pool();

    /** A pool as an executor whose tasks have a key or a priority. */
    private static final class View extends AbstractPoolExecutor {
        private final ManagedPool pool;

        View(ManagedPool pool, TaskOptions options) {
            super(options);
            this.pool = pool;
        }

        @Override
        ManagedPool pool() {
            return pool;
        }

        @Override
        public Engine engine() {
            return pool.engine();
        }

        @Override
        public Contexts contexts() {
            return pool.contexts();
        }

        @Override
        public TaskContext captureContext() {
            return pool.captureContext();
        }
    }

    @Override
    public PoolExecutor withKey(@Nullable Object key) {
        if (pool().hasDurableKeys) {
            throw new IllegalStateException(
                    "Pool " + pool().name()
                            + " has durable methods with a @PoolKey, and tasks in memory cannot share their keys. Use another pool.");
        }
        return new View(pool(), options.withKey(TaskKey.of(key)));
    }

    @Override
    public PoolExecutor withPriority(TaskPriority priority) {
        return new View(pool(), options.withPriority(priority));
    }

    @Override
    public <T, R> CompletableFuture<List<R>> map(
            Iterable<? extends T> input, Function<? super T, ? extends R> function) {
        return map(input, pool().limits().maxSize(), function);
    }

    @Override
    public <T, R> CompletableFuture<List<R>> map(
            Iterable<? extends T> input, int window, Function<? super T, ? extends R> function) {
        return new FanOut<T, R>(this, input, window, function, function, true).submit();
    }

    @Override
    public <T> CompletableFuture<Void> forEach(Iterable<? extends T> input, Consumer<? super T> action) {
        return forEach(input, pool().limits().maxSize(), action);
    }

    @Override
    public <T> CompletableFuture<Void> forEach(Iterable<? extends T> input, int window, Consumer<? super T> action) {
        Function<T, Boolean> function = item -> {
            action.accept(item);
            return true;
        };
        return new FanOut<T, Boolean>(this, input, window, function, action, false).submit();
    }

    @Override
    public void execute(Runnable command) {
        new ExecutorTask(this, Traits.BARE, captureContext(), Executors.callable(command), command, "run")
                .submitOrThrow();
    }

    @Override
    public <T> PoolFuture<T> submit(Callable<T> task) {
        return submit(requireNonNull(task), task, "call");
    }

    @Override
    public <T> Future<T> submit(Runnable task, T result) {
        return submit(Executors.callable(task, result), task, "run");
    }

    @Override
    public Future<?> submit(Runnable task) {
        return runAsync(task);
    }

    @Override
    public CompletableFuture<Void> runAsync(Runnable runnable) {
        return submit(Executors.callable(runnable), runnable, "run");
    }

    @Override
    public <U> CompletableFuture<U> supplyAsync(Supplier<U> supplier) {
        return submit(supplier::get, supplier, "get");
    }

    private <T> PoolFuture<T> submit(Callable<?> code, Object action, String method) {
        Submission task = new ExecutorTask(this, Traits.SUBMITTED, captureContext(), code, action, method);
        CallFuture<T> future = task.completing(CallFuture.ofExecutor(pool()));
        task.submitOrThrow();
        return future;
    }

    @Override
    public final Producer newStage(
            Traits traits, TaskContext context, Supplier<?> code, Object action, Promise promise) {
        Submission task = new ExecutorTask(this, traits, context, code::get, action, code == action ? "get" : "apply");
        task.completing(promise);
        return task;
    }

    @Override
    public final Runnable logUnlessRead(Object action, Throwable failure, TaskContext context) {
        TaskInfo stage = new TaskInfo(pool().name(), ExecutorTask.nameOf(action, "apply"), List.of(), true);
        return pool().outcomes().logUnlessRead(stage, failure, context);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks) throws InterruptedException {
        return invokeAll(tasks, Long.MAX_VALUE, NANOSECONDS);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException {
        return new Batch<T>(this, tasks, unit.toNanos(timeout)).all();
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
        return new Batch<T>(this, tasks, unit.toNanos(timeout)).any();
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new PoolFuture<>(pool());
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
        return new PoolThreadContext(pool());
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
        return new IllegalStateException(
                "Pool " + engine().pool() + " stops with the application. To wait for its tasks, use awaitIdle.");
    }

    @Override
    public boolean isShutdown() {
        return !engine().isOpen();
    }

    @Override
    public boolean isTerminated() {
        return engine().isStopped() && engine().awaitIdle(0);
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return engine().awaitTermination(unit.toNanos(timeout));
    }
}
