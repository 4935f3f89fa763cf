package dev.pooled.runtime.durable.claim;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.durable.sql.Claim;
import dev.pooled.runtime.durable.sql.ClaimRequest;
import dev.pooled.runtime.durable.sql.ClaimResult;
import dev.pooled.runtime.durable.sql.ClaimTable;
import dev.pooled.runtime.durable.sql.DatabaseException;
import dev.pooled.runtime.durable.sql.RowVersion;
import dev.pooled.runtime.report.ErrorText;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Moves tasks between the table and the pools, on one thread. A pass writes the ends of attempts, gives keys their turns,
 * and claims what there is room for. The thread runs none of the application's code, and waits for no row.
 */
final class ClaimLoop {

    private static final Logger LOG = Logger.getLogger(ClaimLoop.class);

    /** How often a pool that has due calls and no room is looked at. That needs no query. */
    private static final long ROOM_CHECK_NANOS = MILLISECONDS.toNanos(25);

    private static final long RETRY_NANOS = MILLISECONDS.toNanos(500);

    private static final long WARNING_NANOS = SECONDS.toNanos(60);

    /** A pass that takes longer is taken to be waiting for a database that has gone silent. */
    private static final long SILENCE_NANOS = SECONDS.toNanos(2);

    private final Map<PoolIntake, EndWriter> pools = new LinkedHashMap<>();
    private final StoredAttempt.Services services;
    private final ClaimTable table;
    private final Heartbeat heartbeat;
    private final Takeovers takeovers;
    private final KeyTurns keys;
    private final DatabaseThreads threads;
    private final long pollNanos;
    private final Alarm alarm;

    private volatile long passBeganAt = Alarm.NEVER;
    private volatile @Nullable Throwable failure;

    // Used by the claiming thread alone.
    private long nextPoll;
    private long nextReview;
    private long pausedUntil;
    private long nextWarning;

    ClaimLoop(
            Collection<PoolIntake> intakes,
            StoredAttempt.Services services,
            Heartbeat heartbeat,
            Takeovers takeovers,
            KeyTurns keys,
            DatabaseThreads threads,
            Duration pollInterval) {
        this.services = services;
        this.table = services.table();
        intakes.forEach(intake -> pools.put(intake, new EndWriter(table, intake, keys)));
        this.keys = keys;
        this.heartbeat = heartbeat;
        this.takeovers = takeovers;
        this.threads = threads;
        this.pollNanos = NANOSECONDS.convert(pollInterval);
        this.alarm = threads.newAlarm(DatabaseThreads.CLAIMS, this::pass);
    }

    void wake() {
        alarm.ringBy(0);
    }

    /** Why this replica cannot claim, if so. */
    Optional<String> problem() {
        long waited = threads.now() - passBeganAt;
        return waited > SILENCE_NANOS
                ? Optional.of("its database has not answered for " + NANOSECONDS.toSeconds(waited) + " s")
                : Optional.ofNullable(failure).map(ErrorText::describe).or(keys::problem);
    }

    private void pass() {
        if (!heartbeat.hasBegun()) {
            return;
        }
        if (threads.now() < pausedUntil) {
            alarm.ringBy(pausedUntil);
            return;
        }
        passBeganAt = threads.now();
        try {
            alarm.ringBy(serveAll());
            if (failure != null) {
                failure = null;
                LOG.info("Durable tasks have reached their database again");
            }
        } catch (Throwable e) {
            // The reply to a claim may be what was lost, so the claims in this replica's name are reviewed next.
            nextPoll = 0;
            nextReview = 0;
            pausedUntil = threads.now() + RETRY_NANOS;
            alarm.ringBy(pausedUntil);
            boolean isNews = failure == null;
            failure = e;
            if (isNews) {
                LOG.error("Durable tasks cannot use their database, and will go on when they can", e);
            }
        } finally {
            passBeganAt = Alarm.NEVER;
        }
    }

    /** Returns the time of the next pass. */
    private long serveAll() {
        long now = threads.now();
        if (now >= nextReview) {
            nextReview = now + heartbeat.intervalNanos();
            review();
        }
        if (now >= nextPoll) {
            nextPoll = Alarm.after(now, pollNanos);
            pools.keySet().forEach(PoolIntake::poll);
            keys.poll();
        }
        pools.values().forEach(EndWriter::writeEnds);
        keys.settle();
        long next = Math.min(nextPoll, keys.nextTime());
        for (Map.Entry<PoolIntake, EndWriter> each : pools.entrySet()) {
            PoolIntake pool = each.getKey();
            serve(pool, each.getValue());
            next = Math.min(next, pool.mayHaveDueTasks() ? now + ROOM_CHECK_NANOS : pool.nextDue);
            next = Math.min(next, pool.rate.nextTime());
            if (each.getValue().hasAnySetAside()) {
                nextReview = Math.min(nextReview, now + RETRY_NANOS);
            }
        }
        return Math.min(next, nextReview);
    }

    private void serve(PoolIntake pool, EndWriter ends) {
        if (threads.now() >= pool.nextDue) {
            pool.nextDue = Alarm.NEVER;
            pool.poll();
        }
        ends.deleteFinished(finished -> {
            // Without a recent heartbeat, others would take the new claims for those of a dead replica.
            int room = heartbeat.isFresh() ? pool.takeRoom(finished.size() + ends.excused()) : 0;
            return room == 0 ? table.delete(finished) : claim(pool, finished, room);
        });
        pool.rate.startThosePermitted();
        pool.letIdleUnlessDue(() -> keys.isSettled(pool.name()));
    }

    private int claim(PoolIntake pool, List<Claim> finished, int room) {
        ClaimRequest request = pool.scope.begin(room, !keys.holdsClaimsBack(pool.name()));
        if (request == null) {
            return table.delete(finished);
        }
        ClaimResult result = table.claim(finished, request);
        pool.claimed(pool.scope.end(request, result));
        pool.accept(result.claims(), services, this::wake);
        Duration untilNext = result.untilNextDue();
        pool.nextDue = untilNext == null ? Alarm.NEVER : Alarm.after(threads.now(), NANOSECONDS.convert(untilNext));
        return result.deleted();
    }

    /** Compares the claims that the table has in this replica's name with those that it holds. */
    private void review() {
        Set<RowVersion> claimed = table.stillClaimed();
        Set<RowVersion> unknown = new HashSet<>(claimed);
        for (PoolIntake pool : pools.keySet()) {
            for (StoredAttempt attempt : pool.held()) {
                if (!unknown.remove(attempt.claim.row())) {
                    attempt.claimLost();
                }
            }
            pool.withdrawIfPaused();
        }
        // The replies to their claims were lost, so they never ran.
        boolean anyGivenBack = table.unclaim(List.copyOf(unknown)) > 0;
        boolean anyTakenOver = heartbeat.mayTakeOver() && takeovers.takeOverOrphans();
        if (anyGivenBack || anyTakenOver) {
            nextPoll = 0;
        }
        pools.values().forEach(ends -> tryAgain(ends, claimed));
    }

    /** If the database is down the claims find that out, and if one row cannot be written they must go on. */
    private void tryAgain(EndWriter ends, Set<RowVersion> claimed) {
        try {
            ends.tryAgain(claimed);
        } catch (DatabaseException e) {
            if (threads.now() >= nextWarning) {
                nextWarning = threads.now() + WARNING_NANOS;
                LOG.warn("Could not record the end of a durable task, and will try again", e);
            }
        }
    }

    /** Writes the last ends, on the claiming thread. */
    void finish() {
        if (heartbeat.hasBegun()) {
            for (EndWriter ends : pools.values()) {
                ends.writeEnds();
                ends.deleteFinished(table::delete);
            }
            review();
        }
    }
}
