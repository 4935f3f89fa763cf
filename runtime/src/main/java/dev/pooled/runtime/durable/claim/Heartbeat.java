package dev.pooled.runtime.durable.claim;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.durable.sql.DatabaseException;
import dev.pooled.runtime.durable.sql.ReplicaTable;
import dev.pooled.runtime.report.ErrorText;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Tells the other replicas that this one is alive, on a thread that does nothing else. */
final class Heartbeat {

    private static final Logger LOG = Logger.getLogger(Heartbeat.class);

    private static final int BEATS_PER_RECOVERY = 5;
    private static final long LONGEST_INTERVAL_NANOS = SECONDS.toNanos(2);

    /** A replica may start just as the database returns, so it first lets the others beat this often. */
    private static final int BEATS_BEFORE_FIRST_TAKEOVER = 3;

    private final ReplicaTable table;
    private final LongSupplier clock;
    private final long recoverAfter;

    /** When the last beat that got through was begun. */
    private volatile long lastBeat = Alarm.NEVER;

    private volatile long takesOverFrom = Alarm.NEVER;
    private volatile @Nullable DatabaseException failure;

    private long beats;

    Heartbeat(ReplicaTable table, LongSupplier clock, Duration recoverAfter) {
        this.table = table;
        this.clock = clock;
        this.recoverAfter = NANOSECONDS.convert(recoverAfter);
    }

    long intervalNanos() {
        return Math.min(recoverAfter / BEATS_PER_RECOVERY, LONGEST_INTERVAL_NANOS);
    }

    void beat() {
        long began = clock.getAsLong();
        try {
            table.beat();
        } catch (DatabaseException e) {
            failure = e;
            return;
        }
        if (!hasBegun()) {
            takesOverFrom = began + intervalNanos() * BEATS_BEFORE_FIRST_TAKEOVER;
        } else if (!isFresh() || failure != null) {
            // Whatever kept this replica from the database may have kept the others from it too.
            takesOverFrom = Math.max(
                    takesOverFrom,
                    Alarm.after(clock.getAsLong(), Math.min(clock.getAsLong() - lastBeat, recoverAfter)));
        }
        failure = null;
        lastBeat = began;
    }

    /** Beats that could still count are kept, in case no later one gets through. */
    void forgetOldBeats() {
        if (failure == null && isFresh() && ++beats % BEATS_PER_RECOVERY == 1) {
            try {
                table.forgetBeatsOlderThan(Duration.ofNanos(recoverAfter));
            } catch (DatabaseException e) {
                LOG.debug("Could not delete old heartbeats", e);
            }
        }
    }

    boolean hasBegun() {
        return lastBeat != Alarm.NEVER;
    }

    boolean isFresh() {
        return hasBegun() && clock.getAsLong() - lastBeat < recoverAfter / 2;
    }

    boolean mayTakeOver() {
        return isFresh() && failure == null && clock.getAsLong() >= takesOverFrom;
    }

    /** Why this replica cannot claim, if so. */
    Optional<String> problem() {
        DatabaseException last = failure;
        return isFresh()
                ? Optional.empty()
                : Optional.of(last == null ? "its heartbeat has not reached the database" : ErrorText.describe(last));
    }
}
