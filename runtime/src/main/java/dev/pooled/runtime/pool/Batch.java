package dev.pooled.runtime.pool;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.future.Link;
import dev.pooled.runtime.future.PoolFuture;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** One call of {@code invokeAll} or {@code invokeAny}. Whatever is unfinished when the call ends is cancelled. */
final class Batch<T> {

    private final AbstractPoolExecutor executor;
    private final List<Callable<T>> tasks;

    /** Oldest first. {@code invokeAny} takes out those that are done, so that it keeps none of their exceptions. */
    private final Set<PoolFuture<T>> futures = Collections.synchronizedSet(new LinkedHashSet<>());

    private final long start = System.nanoTime();
    private final long timeoutNanos;

    /** A timeout of {@link Long#MAX_VALUE} is none. */
    Batch(AbstractPoolExecutor executor, Collection<? extends Callable<T>> tasks, long timeoutNanos) {
        this.executor = executor;
        this.tasks = List.copyOf(tasks);
        this.timeoutNanos = Math.max(timeoutNanos, 0);
    }

    List<Future<T>> all() throws InterruptedException {
        try {
            for (Callable<T> task : tasks) {
                // Submitting can take time, when the caller runs the task or waits for room.
                futures.add(isOverdue() ? new PoolFuture<>(executor.pool()) : submit(task));
            }
            List<Future<T>> all = new ArrayList<>(futures);
            for (Future<T> future : all) {
                awaitQuietly(future);
            }
            return all;
        } finally {
            cancelAll();
        }
    }

    T any() throws InterruptedException, ExecutionException, TimeoutException {
        if (tasks.isEmpty()) {
            throw new IllegalArgumentException("invokeAny needs at least one task");
        }
        PoolFuture<T> first = new PoolFuture<>(executor.pool());
        AtomicInteger unfailed = new AtomicInteger(tasks.size());
        try {
            for (int i = 0; i < tasks.size() && !first.isDone() && !isOverdue(); i++) {
                PoolFuture<T> future = submit(tasks.get(i));
                futures.add(future);
                if (CurrentThread.engine() == executor.engine() && !future.isDone()) {
                    // So this worker runs the task itself, if no other is coming.
                    new Link().to(future).from(first);
                }
                PoolFuture.whenSettled(future, (value, failure) -> {
                    futures.remove(future);
                    if (failure == null) {
                        first.complete(value);
                    } else if (unfailed.decrementAndGet() == 0) {
                        first.completeExceptionally(Failures.wrap(failure));
                    }
                });
            }
            return await(first);
        } finally {
            cancelAll();
        }
    }

    private PoolFuture<T> submit(Callable<T> task) throws InterruptedException {
        try {
            PoolFuture<T> future = executor.submit(task);
            // The caller asked for all of the outcomes, or for any one, so the failures are its to look at.
            future.markRead();
            return future;
        } catch (CancellationException whileWaitingForRoom) {
            Thread.interrupted();
            throw new InterruptedException(whileWaitingForRoom.getMessage());
        }
    }

    @SuppressWarnings("EmptyCatch")
    private void awaitQuietly(Future<T> future) throws InterruptedException {
        try {
            await(future);
        } catch (ExecutionException | CancellationException | TimeoutException ignored) {
            // The caller finds it in the future.
        }
    }

    private T await(Future<T> future) throws InterruptedException, ExecutionException, TimeoutException {
        return timeoutNanos == Long.MAX_VALUE ? future.get() : future.get(nanosLeft(), NANOSECONDS);
    }

    private boolean isOverdue() {
        return timeoutNanos != Long.MAX_VALUE && nanosLeft() <= 0;
    }

    private long nanosLeft() {
        return timeoutNanos - (System.nanoTime() - start);
    }

    /** Last first, so that no queued task starts in the slot of one that was just interrupted. */
    private void cancelAll() {
        List<Future<T>> left = new ArrayList<>(futures);
        Collections.reverse(left);
        left.stream().filter(future -> !future.isDone()).forEach(future -> future.cancel(true));
    }
}
