package dev.pooled.runtime.future;

import java.lang.ref.WeakReference;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Leads from a future to another that it is waiting for. It is weak, or the last future of a chain would keep all the
 * others alive. Nothing is lost by that, since whatever can still complete a future holds it.
 */
public final class Link implements Dependency {

    private volatile @Nullable LinkedFuture<?> from;
    private volatile @Nullable WeakReference<PoolFuture<?>> to;

    /** Makes a future depend on whatever this leads to, now or later. */
    public Link from(PoolFuture<?> future) {
        from = future;
        future.dependOn(this);
        return this;
    }

    /** Leads to a stage from now on. The stages of other libraries tell nothing of what they wait for. */
    public Link to(@Nullable CompletionStage<?> stage) {
        to = stage instanceof PoolFuture<?> future ? new WeakReference<>(future) : null;
        LinkedFuture<?> dependent = from;
        if (dependent != null && to != null) {
            dependent.notifyJoiners();
        }
        return this;
    }

    public @Nullable PoolFuture<?> target() {
        WeakReference<PoolFuture<?>> target = to;
        return target == null ? null : target.get();
    }
}
