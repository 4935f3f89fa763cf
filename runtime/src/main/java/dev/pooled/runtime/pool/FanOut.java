package dev.pooled.runtime.pool;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Continuation;
import dev.pooled.runtime.engine.Task;
import dev.pooled.runtime.engine.TaskKey;
import dev.pooled.runtime.engine.TaskOptions;
import dev.pooled.runtime.future.CallFuture;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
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

    private final Dispatcher dispatcher;
    private final TaskContext context;
    private final Iterable<? extends T> input;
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

    /** Set before the first item is submitted. */
    private TaskOptions itemOptions = TaskOptions.DEFAULT;

    /** Whether an item is reading the input. */
    private final AtomicBoolean reading = new AtomicBoolean();

    /** Used by that item alone. */
    private @Nullable Iterator<? extends T> iterator;

    FanOut(
            Dispatcher dispatcher,
            Iterable<? extends T> input,
            int window,
            Function<? super T, ? extends @Nullable R> function,
            Object code,
            boolean keepsResults) {
        if (window < 1) {
            throw new IllegalArgumentException("window is " + window + " but must be at least 1");
        }
        this.dispatcher = dispatcher;
        this.input = requireNonNull(input);
        this.window = window;
        this.function = function;
        this.code = requireNonNull(code);
        this.results = keepsResults ? new ArrayList<>() : null;
        this.context = dispatcher.captureContext();
    }

    /** Submits the call. With a key, it holds that until the end, and the {@code per-key} settings apply to its items. */
    <V> CompletableFuture<V> submit(TaskOptions options) {
        TaskKey own = new TaskKey(this, options.key() != null);
        CallFuture<V> future = CallFuture.ofMethod(dispatcher);
        // The call itself runs none of the application's code, and needs the MDC only for the log.
        TaskContext forLog = dispatcher.contexts().blank().withMdc(context.mdc());
        Submission<?> call = dispatcher.fanOuts.newTask(
                this, options.key() == null ? options.withKey(own) : options, future, forLog);
        itemOptions = TaskOptions.subtaskOf(call).withKey(own);
        call.submitOrThrow();
        return future;
    }

    String name() {
        return Body.nameOf(code, results == null ? "accept" : "apply");
    }

    @Nullable
    Task reader() {
        return reader;
    }

    @Override
    public void whenDone(BiConsumer<@Nullable Object, @Nullable Throwable> callback) {
        end.whenComplete(callback);
        submitReader();
    }

    /** At shutdown it is the pool that decides what is interrupted. */
    @Override
    public void close() {
        boolean abandoned = requireNonNull(itemOptions.parent()).outcome() == Outcome.ABANDONED;
        stop().forEach(item -> {
            if (abandoned) {
                dispatcher.engine().withdraw(item);
            } else {
                dispatcher.engine().cancel(item, true);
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
        dispatcher.engine().submit(next);
    }

    private void fail(Throwable cause) {
        synchronized (this) {
            if (failure == null) {
                failure = cause;
            }
        }
        stop().forEach(item -> dispatcher.engine().cancel(item, true));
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

    private final class Item extends Task {

        private static final int NO_VALUE = -1;

        /** Its position in the results, once it has a value. */
        private volatile int index = NO_VALUE;

        private @Nullable R result;

        Item() {
            super(Kind.ITEM, itemOptions);
        }

        @Override
        protected @Nullable Object run(boolean borrowedThread) throws Exception {
            synchronized (FanOut.this) {
                if (readsNoMore) {
                    return null;
                }
                bodies++;
            }
            try {
                return context.runTask(borrowedThread, this::readAndApply);
            } finally {
                synchronized (FanOut.this) {
                    bodies--;
                    if (results != null && index != NO_VALUE) {
                        results.set(index, result);
                    }
                }
            }
        }

        private @Nullable Object readAndApply() {
            if (!reading.compareAndSet(false, true)) {
                return null;
            }
            if (iterator == null) {
                iterator = input.iterator();
            }
            Iterator<? extends T> values = iterator;
            if (readsNoMore || !values.hasNext()) {
                finishReading(false, true);
                return null;
            }
            T value = values.next();
            // Any other input may block until it has more, which must not hold this item up.
            if (!finishReading(true, input instanceof Collection && !values.hasNext())) {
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
        protected void deliver(Outcome outcome, @Nullable Object thrown) {
            if (thrown instanceof Throwable cause) {
                fail(cause);
                if (isCounted()) {
                    dispatcher.recentFailures.add(name(), outcome, cause, false);
                }
                if (outcome == Outcome.FAILED || outcome == Outcome.TIMED_OUT) {
                    dispatcher.failures().report(describe(true), cause, context.undecorated(), false);
                }
            }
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
        protected boolean isWanted() {
            return requireNonNull(itemOptions.parent()).outcome() == null;
        }

        /** An item may find the input in use or at its end, and a decorator would take that for a task. */
        @Override
        protected boolean canRepeat() {
            return index != NO_VALUE && !readsNoMore && context.decoration() == null;
        }

        @Override
        protected void repeated() {
            index = NO_VALUE;
        }

        @Override
        protected void returnedLate() {
            endIfDone();
        }

        /** A reader that found the input at its end, or never started, was no item. */
        @Override
        protected boolean isCountedAs(Outcome outcome) {
            return index != NO_VALUE || outcome == Outcome.FAILED || outcome == Outcome.TIMED_OUT;
        }

        @Override
        protected boolean isTimed() {
            return index != NO_VALUE;
        }

        @Override
        protected void ran(long waitNanos, long runNanos) {
            dispatcher.fanOuts.timer().record(waitNanos, runNanos);
        }

        @Override
        protected Map<String, Object> mdc() {
            return context.mdc();
        }

        @Override
        protected TaskInfo describe(boolean started) {
            return new TaskInfo(dispatcher.engine().pool(), name(), List.of(), started);
        }
    }
}
