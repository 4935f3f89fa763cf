package dev.pooled.runtime.durable.claim;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.durable.sql.RateTable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Lets one pool's claimed tasks start no faster than all replicas together may. A task is claimed before its permit is taken,
 * so that no permit is spent on an empty queue. Used by the claiming thread alone.
 */
final class SharedRate {

    /** A permit that is older than this when it arrives is lost, or else a replica that has stalled would start a burst. */
    private static final long PERMIT_LIFE_NANOS = MILLISECONDS.toNanos(50);

    /** A task that has lost its permit to another replica is given back rather than wait longer. */
    private static final long LONGEST_WAIT_NANOS = SECONDS.toNanos(1);

    private final RateTable table;
    private final LongSupplier interval;
    private final LongSupplier clock;
    private final Deque<StoredAttempt> waiting = new ArrayDeque<>();

    /** The rate that {@link #nextPermit} was worked out for. */
    private long lastInterval;

    private long nextPermit;
    private boolean wasLate;

    /** Whether the current pass has left tasks in the table for want of permits. */
    private boolean wantsMore;

    /** The interval is the time between two starts, or 0 for no limit. */
    SharedRate(RateTable table, LongSupplier interval, LongSupplier clock) {
        this.table = table;
        this.interval = interval;
        this.clock = clock;
    }

    /** Whether a permit may be free. This needs no query. */
    boolean mayHavePermit() {
        long now = interval.getAsLong();
        return now == 0 || now != lastInterval || clock.getAsLong() >= nextPermit;
    }

    /** How many tasks to claim, of those that the pool has room for. */
    int limit(int room) {
        if (!waiting.isEmpty() || !mayHavePermit()) {
            wantsMore = true;
            return 0;
        }
        lastInterval = interval.getAsLong();
        if (lastInterval == 0) {
            return room;
        }
        RateTable.Permits permits = table.look(room, lastInterval);
        nextPermit = permits.count() > 0 ? 0 : Alarm.after(clock.getAsLong(), permits.nanosUntilNext());
        wantsMore = permits.count() == 0;
        return permits.count();
    }

    void add(List<StoredAttempt> attempts) {
        waiting.addAll(attempts);
        wantsMore = lastInterval > 0 && !attempts.isEmpty();
    }

    void startThosePermitted() {
        waiting.removeIf(StoredAttempt::hasOutcome);
        if (waiting.isEmpty() || !mayHavePermit()) {
            return;
        }
        lastInterval = interval.getAsLong();
        int permits = lastInterval == 0 ? waiting.size() : takePermits();
        for (int i = 0; i < permits; i++) {
            waiting.remove().start();
        }
        if (nextPermit - clock.getAsLong() > LONGEST_WAIT_NANOS) {
            waiting.forEach(StoredAttempt::withdraw);
            waiting.clear();
        }
    }

    /** With a database so far away that permits are always late, tasks go on one at a time. */
    private int takePermits() {
        long asked = clock.getAsLong();
        RateTable.Permits permits = table.take(wasLate ? 1 : waiting.size(), lastInterval);
        long now = clock.getAsLong();
        nextPermit = Alarm.after(now, permits.nanosUntilNext());
        if (permits.count() == 0) {
            return 0;
        }
        // Under a slow rate, losing a permit would cost far more than its lateness can.
        boolean late = now - asked > PERMIT_LIFE_NANOS;
        boolean lost = late && !wasLate && lastInterval < LONGEST_WAIT_NANOS;
        wasLate = late;
        return lost ? 0 : permits.count();
    }

    /** When it may let a task start or be claimed, or {@link Alarm#NEVER} if it holds none back. */
    long nextTime() {
        boolean holdsBack = !waiting.isEmpty() || wantsMore;
        wantsMore = false;
        return holdsBack ? nextPermit : Alarm.NEVER;
    }
}
