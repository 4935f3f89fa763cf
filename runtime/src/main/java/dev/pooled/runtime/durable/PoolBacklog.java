package dev.pooled.runtime.durable;

import dev.pooled.runtime.durable.claim.Replica;
import dev.pooled.runtime.pool.StoredBacklog;
import dev.pooled.runtime.report.StoredCounts;
import java.util.Optional;
import java.util.function.Supplier;

/** One pool's stored tasks, as its alerts, listings and {@code awaitIdle} see them. */
record PoolBacklog(String pool, Replica replica, StoredFigures figures, Supplier<Optional<String>> claimProblem)
        implements StoredBacklog {

    @Override
    public long nanosUntilNextRetry(long within) {
        return replica.untilNextRetry(pool, within);
    }

    @Override
    public Optional<StoredCounts> counts() {
        return figures.read(pool);
    }

    @Override
    public boolean lacksRoom() {
        return replica.lacksRoom(pool);
    }

    @Override
    public Optional<String> problem() {
        return replica.pools().contains(pool) ? claimProblem.get() : Optional.empty();
    }
}
