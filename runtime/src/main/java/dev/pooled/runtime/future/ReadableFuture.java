package dev.pooled.runtime.future;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.runtime.base.Failures;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * The ways to get a future's result. A failure that nobody gets is logged, so each of them notes that it has read one. A stage
 * that only passes a failure on, such as {@code thenApply}, is an <em>heir</em>: reading its failure counts as reading this one.
 */
@SuppressWarnings("rawtypes")
abstract class ReadableFuture<T> extends LinkedFuture<T> {

    private static final AtomicReferenceFieldUpdater<ReadableFuture, @Nullable Runnable> ON_READ =
            AtomicReferenceFieldUpdater.newUpdater(ReadableFuture.class, Runnable.class, "onRead");

    private static final AtomicReferenceFieldUpdater<ReadableFuture, @Nullable Heir> HEIRS =
            AtomicReferenceFieldUpdater.newUpdater(ReadableFuture.class, Heir.class, "heirs");

    @SuppressWarnings("UnnecessaryLambda")
    private static final Runnable READ = () -> {};

    /** A spin yields, which could overrun a timeout that is shorter than this. */
    private static final long SHORTEST_TIMEOUT_TO_SPIN = MILLISECONDS.toNanos(1);

    /** What to run at the first reading, and {@link #READ} after that. */
    private volatile @Nullable Runnable onRead;

    /** The latest first. */
    private volatile @Nullable Heir heirs;

    /** It is weak, or the first future of a chain would keep all the others alive. */
    private static final class Heir extends WeakReference<ReadableFuture<?>> {
        final @Nullable Heir earlier;

        Heir(ReadableFuture<?> stage, @Nullable Heir earlier) {
            super(stage);
            this.earlier = earlier;
        }

        boolean isPending() {
            ReadableFuture<?> stage = get();
            return stage != null && !stage.hasResult();
        }
    }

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
        int unseen = dependentsBesideWatchers();
        for (Heir heir = heirs; heir != null && unseen > 0; heir = heir.earlier) {
            unseen--;
        }
        return isRead() || unseen > 0;
    }

    /**
     * Runs an action when this future or an heir is read, or at once if that is past. It may be run more than once. A stage passes on only
     * one failure, so any other that reaches it counts as read.
     */
    public final void whenRead(Runnable action) {
        Deque<ReadableFuture<?>> reached = new ArrayDeque<>(List.of(this));
        for (ReadableFuture<?> future = reached.poll(); future != null; future = reached.poll()) {
            if (future.onRead == action) {
                continue;
            }
            if (future.hasReader() || (!ON_READ.compareAndSet(future, null, action) && future.onRead != action)) {
                action.run();
                return;
            }
            for (Heir heir = future.heirs; heir != null; heir = heir.earlier) {
                Optional.ofNullable(heir.get()).ifPresent(reached::add);
            }
        }
    }

    /** The heir is added before the action is read, and {@link #whenRead} does the opposite, so one of the two passes it on. */
    final void passFailureTo(ReadableFuture<?> stage) {
        if (hasResult() && !hasFailed()) {
            return;
        }
        Heir latest;
        Heir kept;
        do {
            latest = heirs;
            kept = latest;
            while (kept != null && !kept.isPending()) {
                kept = kept.earlier;
            }
        } while (!HEIRS.compareAndSet(this, latest, new Heir(stage, kept)));
        Runnable action = onRead;
        if (action != null && action != READ) {
            stage.whenRead(action);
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
