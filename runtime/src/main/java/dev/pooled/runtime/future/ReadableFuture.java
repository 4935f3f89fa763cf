package dev.pooled.runtime.future;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.runtime.context.Failures;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** The ways to get a future's result. A failure that nobody gets is logged, so each of them notes that it has read one. */
@SuppressWarnings("rawtypes")
abstract class ReadableFuture<T> extends LinkedFuture<T> {

    private static final AtomicReferenceFieldUpdater<ReadableFuture, @Nullable Runnable> ON_READ =
            AtomicReferenceFieldUpdater.newUpdater(ReadableFuture.class, Runnable.class, "onRead");

    @SuppressWarnings("UnnecessaryLambda")
    private static final Runnable READ = () -> {};

    /** A spin yields, which could overrun a timeout that is shorter than this. */
    private static final long SHORTEST_TIMEOUT_TO_SPIN = MILLISECONDS.toNanos(1);

    /** What to run at the first reading, and {@link #READ} after that. */
    private volatile @Nullable Runnable onRead;

    ReadableFuture(FuturePool pool) {
        super(pool);
    }

    /** Notes that the application has seen the failure, or will see it if there is one. */
    public final void markRead() {
        Runnable action = isRead() ? null : ON_READ.getAndSet(this, READ);
        if (action != null) {
            action.run();
        }
    }

    private boolean isRead() {
        return onRead == READ;
    }

    /** Ask before completion, which forgets the readers that attached themselves unseen, as {@code allOf} does. */
    public final boolean hasReader() {
        return isRead() || hasReadingDependents();
    }

    /** Runs an action at the first reading, or at once if that is past or another action is waiting for it. */
    public final void whenRead(Runnable action) {
        if (!ON_READ.compareAndSet(this, null, action)) {
            action.run();
        }
    }

    @Override
    public T join() {
        try (ThreadWait wait = beginWait()) {
            HelpingJoin.await(this, false);
            return super.join();
        } catch (CompletionException | CancellationException failure) {
            markRead();
            throw failure;
        }
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        try (ThreadWait wait = beginWait()) {
            HelpingJoin.await(this, true);
            return super.get();
        } catch (ExecutionException | CancellationException failure) {
            markRead();
            throw failure;
        }
    }

    /** Runs no task, since that could take longer than the timeout. */
    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        long nanos = unit.toNanos(timeout);
        long start = System.nanoTime();
        try (ThreadWait wait = nanos < SHORTEST_TIMEOUT_TO_SPIN ? ThreadWait.NONE : beginWait()) {
            return super.get(Math.max(nanos, 0) - (System.nanoTime() - start), NANOSECONDS);
        } catch (ExecutionException | CancellationException failure) {
            markRead();
            throw failure;
        }
    }

    private ThreadWait beginWait() {
        if (!hasResult()) {
            pool.engine().spinUntil(this, LinkedFuture::hasResult);
        }
        if (hasResult()) {
            return ThreadWait.NONE;
        }
        pool.engine().recoverSoon();
        return ThreadWait.begin(this);
    }

    @Override
    public T getNow(T valueIfAbsent) {
        try {
            return super.getNow(valueIfAbsent);
        } catch (CompletionException | CancellationException failure) {
            markRead();
            throw failure;
        }
    }

    /** Overrides the method of Java 19 and later, which cannot be called from here. */
    @SuppressWarnings("NullAway")
    public Throwable exceptionNow() {
        try {
            getNow(null);
        } catch (CompletionException failure) {
            return Failures.unwrap(failure);
        } catch (CancellationException cancelled) {
            throw new IllegalStateException("The task was cancelled", cancelled);
        }
        throw new IllegalStateException("The task has not failed");
    }

    /** The JDK calls this on a stage that it combines or composes with another. */
    @Override
    public CompletableFuture<T> toCompletableFuture() {
        markRead();
        return this;
    }

    @Override
    public CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
        return unlessDoneWithin(timeout, unit, () -> completeExceptionally(new TimeoutException()));
    }

    @Override
    public CompletableFuture<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
        return unlessDoneWithin(timeout, unit, () -> complete(value));
    }

    /** The JDK's timeouts add a stage to this future, which would count as a reader. */
    private CompletableFuture<T> unlessDoneWithin(long timeout, TimeUnit unit, Runnable action) {
        requireNonNull(unit);
        if (!hasResult()) {
            CompletableFuture<Boolean> timedOut = new CompletableFuture<>();
            timedOut.thenAccept(late -> {
                if (late) {
                    action.run();
                }
            });
            timedOut.completeOnTimeout(true, timeout, unit);
            watch((value, failure) -> timedOut.complete(false));
        }
        return this;
    }
}
