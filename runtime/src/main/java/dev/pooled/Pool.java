package dev.pooled;

import java.time.Duration;
import java.util.List;

/**
 * A named, bounded executor. Inject one with {@link PoolName}, or look it up in {@link Pools}.
 *
 * <p>Its methods throw {@link TaskRejectedException} when a task is rejected; one that is discarded fails its
 * future. The application's life cycle owns the pool, so
 * {@link #shutdown} and {@link #shutdownNow} throw {@link IllegalStateException}.
 */
public interface Pool extends PoolExecutor {

    /** The name in this pool's configuration keys. */
    String name();

    /** The limits in force now. */
    PoolLimits limits();

    /**
     * Changes all three limits as one step. Accepted tasks still run, and none is interrupted.
     *
     * @throws IllegalArgumentException if a pool of platform threads is given more than 32,767
     */
    void resize(PoolLimits limits);

    /**
     * Starts no more tasks until {@link #resume}. Those that are running finish, and new ones queue as usual. If the pool is
     * still paused at shutdown, its queue is abandoned.
     */
    void pause();

    /** Starts tasks again after {@link #pause}, or after the setting {@code paused}. */
    void resume();

    /** Whether the pool is paused. */
    boolean isPaused();

    /** A consistent snapshot of this pool's figures. */
    PoolStats stats();

    /**
     * Waits until no task is queued, running, or waiting for a transaction, a retry or a stage that it returned. That
     * includes the durable calls that this replica has stored and that are due, and the durable retries that fall due in time.
     *
     * @return false if the time ran out, or if the thread was interrupted, in which case it stays interrupted
     */
    boolean awaitIdle(Duration timeout);

    /**
     * What is running and what is waiting. The pool does nothing for this until it is asked.
     *
     * @param limit the most tasks to list in each state
     */
    UnfinishedTasks unfinishedTasks(int limit);

    /** The 100 kinds of failure and refusal that were seen last, the latest first. */
    List<RecentFailure> recentFailures();

    /** The sizes that would have suited this pool's last busy period. */
    SizingAdvice advice();
}
