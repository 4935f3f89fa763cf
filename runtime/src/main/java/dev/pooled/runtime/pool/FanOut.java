package dev.pooled.runtime.pool;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.Outcome;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.future.CallFuture;
import dev.pooled.runtime.future.Producer;
import dev.pooled.runtime.scheduler.Continuation;
import dev.pooled.runtime.scheduler.TaskKey;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Traits;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code map} or {@code forEach}, as the work that its task leaves unfinished.
 *
 * <p>Each item is a task that begins by reading its own value from the input. At most one <em>reader</em> is submitted at a
 * time: an item that has not got its value yet. When it has, it submits the next reader if the window has room, and otherwise
 * the next item to end does. A brief item goes on to read another value, if the engine lets it keep its thread.
 */
final class FanOut<T, R> implements Continuation {

    private final ManagedPool pool;
    private final TaskContext context;
    private final FanOutInput<T> input;
    private final int window;
    private final Function<? super T, ? extends @Nullable R> function;

    /** The application's code, which the tasks are named after. */
    private final Object code;

    private final CompletableFuture<@Nullable Object> end = new CompletableFuture<>();

    /** Null if they are not wanted. Guarded by this object's monitor. */
    private final @Nullable List<@Nullable R> results;

    @GuardedBy("this")
    private final Set<Item> underWay = new HashSet<>();

    /** The items that are in their bodies, which may outlast their tasks. */
    @GuardedBy("this")
    private int bodies;

    /** Written under this object's monitor. */
    private volatile boolean readsNoMore;

    @GuardedBy("this")
    private boolean stopped;

    @GuardedBy("this")
    private @Nullable Throwable failure;

    private volatile @Nullable Item reader;

    private final Call call;
    private final TaskOptions itemOptions;

    /** Whether an item is reading the input. */
    private final AtomicBoolean reading = new AtomicBoolean();

    FanOut(
            AbstractPoolExecutor executor,
            Iterable<? extends T> input,
            int window,
            Function<? super T, ? extends @Nullable R> function,
            Object code,
            boolean keepsResults) {
        if (window < 1) {
            throw new IllegalArgumentException("window is " + window + " but must be at least 1");
        }
        this.pool = executor.pool();
        this.input = new FanOutInput<>(input);
        this.window = window;
        this.function = function;
        this.code = requireNonNull(code);
        this.results = keepsResults ? new ArrayList<>() : null;
        this.context = pool.captureContext();
        // The call holds its key until the end, and its items are tasks of that key. With none, it gets a lane of its
        // own.
        TaskKey key = Objects.requireNonNullElse(executor.options.key(), new TaskKey(this, false));
        this.call = new Call(executor.options.withKey(key));
        this.itemOptions = TaskOptions.subtaskOf(call).withKey(key);
    }

    <V> CompletableFuture<V> submit() {
        CallFuture<V> future = call.completing(CallFuture.ofMethod(pool));
        call.submitOrThrow();
        return future;
    }

    @Override
    public void whenDone(BiConsumer<@Nullable Object, @Nullable Throwable> callback) {
        end.whenComplete(callback);
        submitReader();
    }

    /** At shutdown it is the pool that decides what is interrupted. */
    @Override
    public void close() {
        boolean abandoned = call.outcome() == Outcome.ABANDONED;
        stop().forEach(item -> {
            if (abandoned) {
                pool.engine().withdraw(item);
            } else {
                item.cancel(true);
            }
        });
    }

    /** Returns the items to cancel. */
    private synchronized List<Item> stop() {
        List<Item> others = stopped ? List.of() : List.copyOf(underWay);
        stopped = true;
        readsNoMore = true;
        return others;
    }

    private void submitReader() {
        if (reader != null) {
            return;
        }
        Item next;
        synchronized (this) {
            if (reader != null || reading.get() || readsNoMore || underWay.size() >= window) {
                return;
            }
            next = new Item();
            underWay.add(next);
            reader = next;
        }
        pool.engine().submit(next);
    }

    private void fail(Throwable cause) {
        synchronized (this) {
            if (failure == null) {
                failure = cause;
            }
        }
        stop().forEach(item -> item.cancel(true));
    }

    private void endIfDone() {
        Throwable first;
        synchronized (this) {
            if (!readsNoMore || !underWay.isEmpty() || bodies > 0) {
                return;
            }
            first = failure;
        }
        if (first == null) {
            end.complete(results);
        } else {
            end.completeExceptionally(first);
        }
    }

    /** The task of the whole. It runs none of the application's code, and needs the MDC only for the log. */
    private final class Call extends Submission {

        Call(TaskOptions options) {
            super(pool, Traits.FAN_OUT, options, pool.contexts().blank().withMdc(context.mdc()));
        }

        @Override
        protected Object call() {
            return FanOut.this;
        }

        @Override
        public String name() {
            return ExecutorTask.nameOf(code, results == null ? "accept" : "apply");
        }

        @Override
        public List<? extends Producer> subtasks() {
            synchronized (FanOut.this) {
                return List.copyOf(underWay);
            }
        }

        /** Its items are the tasks, unless the pool refuses the call or gives it up. */
        @Override
        public boolean isCountedAs(Outcome outcome) {
            return !hasStarted() || outcome == Outcome.ABANDONED;
        }

        @Override
        public boolean isTimed() {
            return false;
        }
    }

    private final class Item extends Submission {
        private static final int NO_VALUE = -1;

        /** Its position in the results, once it has a value. */
        private volatile int index = NO_VALUE;

        private @Nullable R result;

        Item() {
            super(pool, Traits.ITEM, itemOptions, context);
        }

        @Override
        public String name() {
            return call.name();
        }

        @Override
        public @Nullable Object run(boolean borrowedThread) throws Exception {
            synchronized (FanOut.this) {
                if (readsNoMore) {
                    return null;
                }
                bodies++;
            }
            try {
                return super.run(borrowedThread);
            } finally {
                synchronized (FanOut.this) {
                    bodies--;
                    if (results != null && index != NO_VALUE) {
                        results.set(index, result);
                    }
                }
            }
        }

        @Override
        protected @Nullable Object call() {
            if (!reading.compareAndSet(false, true)) {
                return null;
            }
            if (readsNoMore || !input.hasNext()) {
                finishReading(false, true);
                return null;
            }
            T value = input.next();
            if (!finishReading(true, input.isKnownToHaveEnded())) {

                return null;
            }
            submitReader();
            result = function.apply(value);
            return null;
        }

        /** Returns false if the fan-out has been stopped meanwhile. */
        private boolean finishReading(boolean hasValue, boolean wasLast) {
            synchronized (FanOut.this) {
                if (hasValue && !stopped) {
                    index = results == null ? 0 : results.size();
                    if (results != null) {
                        results.add(null);
                    }
                }
                if (wasLast) {
                    readsNoMore = true;
                }
                if (reader == this) {
                    reader = null;
                }
                reading.set(false);
                return !stopped;
            }
        }

        @Override
        public void deliver(Outcome outcome, @Nullable Object thrown, boolean borrowedThread) {
            if (thrown instanceof Throwable cause) {
                fail(cause);
            }
            super.deliver(outcome, thrown, borrowedThread);
            synchronized (FanOut.this) {
                underWay.remove(this);
                if (reader == this) {
                    reader = null;
                }
            }
            submitReader();
            endIfDone();
        }

        /** A fan-out that has been cancelled may have given up its key before it has stopped its items. */
        @Override
        public boolean isWanted() {
            return call.outcome() == null;
        }

        /** An item may find the input in use or at its end, and a decorator would take that for a task. */
        @Override
        public boolean canRepeat() {
            return index != NO_VALUE && !readsNoMore && context.decoration() == null;
        }

        @Override
        public void repeated() {
            index = NO_VALUE;
        }

        @Override
        public void returnedLate() {
            endIfDone();
        }

        /** A reader that found the input at its end, or never started, was no item. */
        @Override
        public boolean isCountedAs(Outcome outcome) {
            return index != NO_VALUE || outcome == Outcome.FAILED || outcome == Outcome.TIMED_OUT;
        }

        @Override
        public boolean isTimed() {
            return index != NO_VALUE;
        }
    }
}
