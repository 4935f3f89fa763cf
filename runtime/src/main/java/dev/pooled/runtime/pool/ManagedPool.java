package dev.pooled.runtime.pool;

import dev.pooled.Pool;
import dev.pooled.PoolLimits;
import dev.pooled.RecentFailure;
import dev.pooled.SizingAdvice;
import dev.pooled.UnfinishedTasks;
import dev.pooled.runtime.engine.Snapshot;
import dev.pooled.runtime.engine.TaskOptions;
import dev.pooled.runtime.monitor.WatchedPool;
import java.time.Duration;
import java.util.List;

/** A pool as the application sees it. */
public final class ManagedPool extends AbstractPoolExecutor implements Pool {

    private final WatchedPool watched;

    public ManagedPool(Dispatcher dispatcher, WatchedPool watched) {
        super(dispatcher, TaskOptions.DEFAULT);
        this.watched = watched;
    }

    public WatchedPool watched() {
        return watched;
    }

    @Override
    public String name() {
        return watched.name();
    }

    @Override
    public PoolLimits limits() {
        return stats().limits();
    }

    @Override
    public void resize(PoolLimits limits) {
        watched.resize(limits);
    }

    @Override
    public void pause() {
        watched.setPaused(true);
    }

    @Override
    public void resume() {
        watched.setPaused(false);
    }

    @Override
    public boolean isPaused() {
        return watched.engine().isPaused();
    }

    @Override
    public Snapshot stats() {
        return watched.engine().snapshot();
    }

    @Override
    public boolean awaitIdle(Duration timeout) {
        return Idleness.await(List.of(dispatcher()), timeout);
    }

    @Override
    public UnfinishedTasks unfinishedTasks(int limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("limit is " + limit + " but must not be negative");
        }
        return watched.engine().unfinishedTasks(limit);
    }

    @Override
    public List<RecentFailure> recentFailures() {
        return dispatcher().recentFailures.list();
    }

    @Override
    public SizingAdvice advice() {
        return watched.advice();
    }

    @Override
    public String toString() {
        return "Pool " + name() + " (" + stats() + ")";
    }
}
