package dev.pooled.runtime.future;

import static java.util.Objects.requireNonNull;

import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.scheduler.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A future that knows what it is waiting for. So cancelling it reaches its task, and a {@link HelpingJoin} can find the
 * queued work behind it.
 *
 * <p>All stages are made from the <em>plain</em> ones here, which are the JDK's and carry no context.
 */
@SuppressWarnings({"rawtypes", "unchecked"})
abstract class LinkedFuture<T> extends CompletableFuture<T> {

    private static final AtomicReferenceFieldUpdater<LinkedFuture, @Nullable Dependency> DEPENDENCY =
            AtomicReferenceFieldUpdater.newUpdater(LinkedFuture.class, Dependency.class, "dependency");
    private static final AtomicReferenceFieldUpdater<LinkedFuture, @Nullable Set> JOINERS =
            AtomicReferenceFieldUpdater.newUpdater(LinkedFuture.class, Set.class, "joiners");
    private static final AtomicIntegerFieldUpdater<LinkedFuture> WATCHERS =
            AtomicIntegerFieldUpdater.newUpdater(LinkedFuture.class, "watchers");

    final FuturePool pool;

    /** Cleared when a task settles the future, so that a future that is kept keeps no arguments and no context alive. */
    private volatile @Nullable Dependency dependency;

    /** The workers that are waiting for this future, or for one that depends on it. */
    private volatile @Nullable Set<HelpingJoin> joiners;

    /** How many of the dependents were added by {@link #watch}. */
    private volatile int watchers;

    /** Whether one of the pool's stages has been attached to it, or combined with it. */
    volatile boolean hasStages;

    LinkedFuture(FuturePool pool) {
        this.pool = pool;
    }

    // What it is waiting for

    /** Saves the cost of an atomic update, for a future that no other thread has seen yet. */
    final void dependOnlyOn(Dependency only) {
        DEPENDENCY.lazySet(this, only);
    }

    final void dependOn(Dependency added) {
        Dependency old;
        do {
            old = dependency;
        } while (!DEPENDENCY.compareAndSet(this, old, old == null ? added : new Dependency.Several(added, old)));
        notifyJoiners();
    }

    final List<Dependency> dependencies() {
        List<Dependency> all = new ArrayList<>();
        Dependency rest = dependency;
        while (rest instanceof Dependency.Several several) {
            all.add(several.newest());
            rest = several.others();
        }
        if (rest != null) {
            all.add(rest);
        }
        return all;
    }

    final void forEachProducer(Consumer<Producer> action) {
        for (Dependency each : dependencies()) {
            if (each instanceof Producer producer) {
                action.accept(producer);
            }
        }
    }

    final Set<HelpingJoin> joiners() {
        if (joiners == null) {
            JOINERS.compareAndSet(this, null, ConcurrentHashMap.newKeySet(1));
        }
        return requireNonNull(joiners);
    }

    final void notifyJoiners() {
        Set<HelpingJoin> waiting = joiners;
        if (waiting != null) {
            waiting.forEach(joiner -> joiner.dependenciesChanged(this));
        }
    }

    // Completion by the application

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        forEachProducer(producer -> producer.cancel(mayInterruptIfRunning));
        return apart(() -> super.cancel(mayInterruptIfRunning));
    }

    @Override
    public boolean complete(T value) {
        return tellProducersIf(apart(() -> super.complete(value)));
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        return tellProducersIf(apart(() -> super.completeExceptionally(failure)));
    }

    /** The callbacks that a completion runs may be another caller's, and must not get this thread's context or keys. */
    private boolean apart(BooleanSupplier completion) {
        if (hasResult() || dependentsBesideWatchers() <= 0) {
            return completion.getAsBoolean();
        }
        AtomicBoolean completed = new AtomicBoolean();
        CurrentThread.runStage(null, () -> pool.contexts().runApart(() -> completed.set(completion.getAsBoolean())));
        return completed.get();
    }

    private boolean tellProducersIf(boolean completed) {
        if (completed && dependency != null) {
            forEachProducer(producer -> {
                if (producer.task().has(Trait.SKIPPED_IF_DONE)) {
                    producer.engine().withdraw(producer.task());
                }
            });
        }
        return completed;
    }

    // For the pool's own use. A minimal stage refuses the public methods, and these go past that.

    /** Whether it is done. */
    public final boolean hasResult() {
        return super.isDone();
    }

    public final boolean hasDependents() {
        return super.getNumberOfDependents() > 0;
    }

    final boolean hasFailed() {
        return super.isCompletedExceptionally();
    }

    /** How many stages and threads are waiting for the result, beside any {@link #watch}. */
    final int dependentsBesideWatchers() {
        return super.getNumberOfDependents() - watchers;
    }

    /** Adds a callback that passes the result on to another of the pool's futures. */
    final void forward(BiConsumer<? super T, ? super Throwable> callback) {
        super.whenComplete(callback);
    }

    /** Completes this future with the failure, or with the value if there is none. */
    @SuppressWarnings("NullAway")
    final void finish(@Nullable Object value, @Nullable Throwable failure) {
        if (failure == null) {
            super.complete((T) value);
        } else {
            super.completeExceptionally(failure);
        }
        DEPENDENCY.lazySet(this, null);
    }

    /** Adds a short callback that passes no failure on to anyone. */
    final void watch(BiConsumer<? super T, ? super Throwable> callback) {
        WATCHERS.incrementAndGet(this);
        super.whenComplete(callback);
    }

    // Plain stages

    /** The future that stages are attached to. */
    LinkedFuture<T> stageSource() {
        if (!hasStages && !hasResult()) {
            hasStages = true;
        }
        return this;
    }

    final <U> PoolFuture<U> plainApply(Function<? super T, ? extends U> function) {
        LinkedFuture<T> source = stageSource();
        return source != this ? source.plainApply(function) : linked(super.thenApply(function));
    }

    final <U> PoolFuture<U> plainCompose(Function<? super T, ? extends CompletionStage<U>> function) {
        LinkedFuture<T> source = stageSource();
        return source != this ? source.plainCompose(function) : linked(super.thenCompose(function));
    }

    final <U> PoolFuture<U> plainHandle(BiFunction<? super T, Throwable, ? extends U> function) {
        LinkedFuture<T> source = stageSource();
        return source != this ? source.plainHandle(function) : linked(super.handle(function));
    }

    final PoolFuture<T> plainWhenComplete(BiConsumer<? super T, ? super Throwable> action) {
        LinkedFuture<T> source = stageSource();
        return source != this ? source.plainWhenComplete(action) : linked(super.whenComplete(action));
    }

    final PoolFuture<T> plainRecover(Function<Throwable, ? extends T> function) {
        LinkedFuture<T> source = stageSource();
        return source != this ? source.plainRecover(function) : linked(super.exceptionally(function));
    }

    final PoolFuture<T> plainRecoverWith(Function<Throwable, ? extends CompletionStage<T>> function) {
        LinkedFuture<T> source = stageSource();
        return source != this ? source.plainRecoverWith(function) : linked(super.exceptionallyCompose(function));
    }

    final <U, V> PoolFuture<V> plainBoth(
            CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> function) {
        LinkedFuture<T> source = stageSource();
        if (source != this) {
            return source.plainBoth(other, function);
        }
        CompletableFuture<? extends U> second = stageSourceOf(other);
        return link(linked(super.thenCombine(second, function)), second);
    }

    /** The other stage's value must be a {@code T}, unless the function ignores it. */
    final <U> PoolFuture<U> plainEither(CompletionStage<?> other, Function<? super T, U> function) {
        LinkedFuture<T> source = stageSource();
        if (source != this) {
            return source.plainEither(other, function);
        }
        CompletableFuture<T> second = (CompletableFuture<T>) stageSourceOf(other);
        CompletableFuture<U> made = super.applyToEither(second, function);
        // If only the other is done, the JDK has that one make the stage.
        return link(
                linked(
                        made instanceof PoolFuture
                                ? made
                                : ((PoolFuture<U>) this.<U>newIncompleteFuture()).mirror(made)),
                second);
    }

    static <U> CompletableFuture<U> stageSourceOf(CompletionStage<U> stage) {
        if (stage instanceof LinkedFuture<U> own && !(stage instanceof MinimalStage)) {
            LinkedFuture<U> source = own.stageSource();
            source.hasStages = true;
            return source;
        }
        CompletableFuture<U> future = stage.toCompletableFuture();
        return future instanceof LinkedFuture ? stageSourceOf(future) : future;
    }

    private <U> PoolFuture<U> linked(CompletableFuture<U> dependent) {
        return link(dependent, this);
    }

    static <U> PoolFuture<U> link(CompletableFuture<U> dependent, CompletionStage<?> source) {
        PoolFuture<U> own = (PoolFuture<U>) dependent;
        if (!own.hasResult() && source instanceof LinkedFuture<?> known && !known.hasResult()) {
            new Link().to(source).from(own);
        }
        if (source instanceof ReadableFuture<?> readable) {
            readable.passFailureTo(own);
        }
        return own;
    }
}
