package dev.pooled.runtime.task;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The future of a dependent stage. An asynchronous stage has two: the one that the application holds relays the result
 * of its task's.
 */
final class StageFuture<T> extends PoolFuture<T> {

    private volatile @Nullable StageFuture<?> source;
    private volatile @Nullable TaskFuture<?> relay;

    StageFuture(Dispatcher dispatcher) {
        super(dispatcher);
    }

    /** Ties the future of a stage's task to the one that the application holds. */
    void relayTo(TaskFuture<?> held) {
        relay = held;
        // Any other is being completed from outside, and cancelling it is meant for its own task.
        if (held instanceof StageFuture<?> dependent) {
            dependent.source = this;
        }
        if (held.isCancelled()) {
            cancel(false);
        }
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean cancelled = super.cancel(mayInterruptIfRunning);
        StageFuture<?> started = source;
        if (cancelled && started != null) {
            started.cancel(mayInterruptIfRunning);
        }
        return cancelled;
    }

    @Override
    TaskFuture<?> held() {
        return Objects.requireNonNullElse(relay, this);
    }

    @Override
    TaskFuture<?> awaited() {
        return Objects.requireNonNullElse(source, this);
    }
}
