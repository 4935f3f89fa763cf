package dev.pooled.runtime.durable.claim;

import static java.util.Objects.requireNonNull;

import dev.pooled.runtime.durable.sql.ClaimTable;
import dev.pooled.runtime.durable.sql.DatabaseException;
import dev.pooled.runtime.durable.sql.RowVersion;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;

/**
 * Writes the ends of one pool's attempts to their rows. An end that cannot be written, as when its row is locked, is set aside
 * and tried again by itself, so that it holds nothing else up. Used by the claiming thread alone.
 */
final class EndWriter {

    /** Beyond these the fault is not one row's, and the pool stops claiming. */
    private static final int MAX_SET_ASIDE = 1_000;

    private final ClaimTable table;
    private final PoolIntake pool;

    /** Each with whether a write has failed in a way that leaves it in doubt. */
    private final Map<StoredAttempt, Boolean> setAside = new LinkedHashMap<>();

    EndWriter(ClaimTable table, PoolIntake pool) {
        this.table = table;
        this.pool = pool;
    }

    /** How many of the pool's attempts take no room, although their ends are unwritten. */
    int excused() {
        return Math.min(setAside.size(), MAX_SET_ASIDE);
    }

    boolean hasAnySetAside() {
        return !setAside.isEmpty();
    }

    /**
     * Writes the ends of the attempts that are over.
     *
     * @param deleter deletes the rows of those that have succeeded, and says how many. It may claim in the same round trip
     */
    void write(ToIntFunction<List<RowVersion>> deleter) {
        List<StoredAttempt> over = pool.takeThoseOver();
        List<StoredAttempt> succeeded = over.stream()
                .filter(attempt -> attempt.end() == End.Plain.SUCCEEDED)
                .toList();
        try {
            over.stream()
                    .filter(attempt -> attempt.end() != End.Plain.SUCCEEDED)
                    .forEach(this::writeAlone);
            List<RowVersion> rows =
                    succeeded.stream().map(attempt -> attempt.claim.row()).toList();
            if (deleter.applyAsInt(rows) == rows.size()) {
                succeeded.forEach(this::written);
            }
        } finally {
            over.stream().filter(pool.held()::contains).forEach(attempt -> setAside.putIfAbsent(attempt, false));
        }
    }

    /** The set has the rows that this replica still has claimed. */
    void tryAgain(Set<RowVersion> claimed) {
        for (StoredAttempt attempt : List.copyOf(setAside.keySet())) {
            // If this one throws, the others go first next time.
            boolean inDoubt = requireNonNull(setAside.remove(attempt));
            setAside.put(attempt, inDoubt);
            if (claimed.contains(attempt.claim.row())) {
                writeAlone(attempt);
            } else if (inDoubt) {
                written(attempt);
            } else {
                forget(attempt);
            }
        }
    }

    private void writeAlone(StoredAttempt attempt) {
        try {
            if (change(attempt.claim.row(), attempt.end())) {
                written(attempt);
            }
        } catch (DatabaseException e) {
            setAside.put(attempt, true);
            throw e;
        }
    }

    private boolean change(RowVersion row, End end) {
        if (end instanceof End.Retry retry) {
            return table.retryAfter(row, retry.error(), retry.delay());
        } else if (end instanceof End.Failure failure) {
            return failure.error() == null ? table.failAfterTakeover(row) : table.failForGood(row, failure.error());
        } else if (end == End.Plain.GIVEN_BACK) {
            return table.giveBack(List.of(row)) > 0;
        }
        return end == End.Plain.COMMITTED || table.delete(List.of(row)) > 0;
    }

    private void written(StoredAttempt attempt) {
        End end = attempt.end();
        if (end instanceof End.Failure failure) {
            attempt.announce(failure.cause());
        } else if (end instanceof End.Retry || end == End.Plain.GIVEN_BACK) {
            pool.expect();
        }
        forget(attempt);
    }

    private void forget(StoredAttempt attempt) {
        setAside.remove(attempt);
        pool.forget(attempt);
    }
}
