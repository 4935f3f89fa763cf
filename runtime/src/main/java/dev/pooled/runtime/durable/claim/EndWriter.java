package dev.pooled.runtime.durable.claim;

import static java.util.Objects.requireNonNull;

import dev.pooled.runtime.durable.sql.Claim;
import dev.pooled.runtime.durable.sql.ClaimTable;
import dev.pooled.runtime.durable.sql.DatabaseException;
import dev.pooled.runtime.durable.sql.RowVersion;
import dev.pooled.runtime.durable.sql.WakeUp;
import java.util.ArrayList;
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
    private final KeyTurns keys;

    /** Each with whether a write has failed in a way that leaves it in doubt. */
    private final Map<StoredAttempt, Boolean> setAside = new LinkedHashMap<>();

    private final List<StoredAttempt> finished = new ArrayList<>();

    EndWriter(ClaimTable table, PoolIntake pool, KeyTurns keys) {
        this.keys = keys;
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

    /** Writes the ends of the attempts that are over, except for those that can go with the next claim. */
    void writeEnds() {
        List<StoredAttempt> others = new ArrayList<>();
        for (StoredAttempt attempt : pool.takeThoseOver()) {
            (attempt.end() == End.Plain.SUCCEEDED ? finished : others).add(attempt);
        }
        try {
            // Unless other keys are waiting anyway, the claim can find a key's next task only after this.
            if (!pool.scope.isBusy() && finished.stream().anyMatch(attempt -> attempt.claim.wakeUp() != null)) {
                deleteFinished(table::delete);
            }
            others.forEach(this::writeAlone);
        } finally {
            setAsideUnlessWritten(others);
        }
    }

    /**
     * Deletes the rows of the tasks that have succeeded.
     *
     * @param deleter says how many it has deleted. It may claim in the same round trip
     */
    void deleteFinished(ToIntFunction<List<Claim>> deleter) {
        List<StoredAttempt> attempts = List.copyOf(finished);
        finished.clear();
        try {
            if (deleter.applyAsInt(
                            attempts.stream().map(attempt -> attempt.claim).toList())
                    == attempts.size()) {
                attempts.forEach(this::written);
            }
        } finally {
            setAsideUnlessWritten(attempts);
        }
    }

    private void setAsideUnlessWritten(List<StoredAttempt> attempts) {
        attempts.stream().filter(pool.held()::contains).forEach(attempt -> setAside.putIfAbsent(attempt, false));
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
            if (change(attempt.claim, attempt.end())) {
                written(attempt);
            }
        } catch (DatabaseException e) {
            setAside.put(attempt, true);
            throw e;
        }
    }

    private boolean change(Claim claim, End end) {
        RowVersion row = claim.row();
        if (end instanceof End.Retry retry) {
            return table.retryAfter(row, retry.error(), retry.delay());
        } else if (end instanceof End.Failure failure) {
            return table.failForGood(claim, failure.error());
        } else if (end == End.Plain.GIVEN_BACK) {
            return table.giveBack(List.of(row)) > 0;
        } else if (end == End.Plain.UNCLAIMED) {
            return table.unclaim(List.of(row)) > 0;
        }
        return end == End.Plain.COMMITTED || table.delete(List.of(claim)) > 0;
    }

    private void written(StoredAttempt attempt) {
        End end = attempt.end();
        if (end instanceof End.Failure failure) {
            attempt.announce(failure.cause());
        } else if (end != End.Plain.SUCCEEDED && end != End.Plain.COMMITTED) {
            pool.expect();
        }
        forget(attempt);
    }

    private void forget(StoredAttempt attempt) {
        WakeUp wakeUp = attempt.claim.wakeUp();
        if (wakeUp != null) {
            keys.wake(wakeUp.pool());
            pool.expect();
        }
        setAside.remove(attempt);
        pool.forget(attempt);
    }
}
