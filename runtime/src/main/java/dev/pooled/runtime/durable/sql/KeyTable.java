package dev.pooled.runtime.durable.sql;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves keyed tasks through their {@link Stage stages}, so that claims find only those whose turn it is. */
public final class KeyTable {

    private static final int ROWS_AT_ONCE = 500;

    /** When another round is needed. */
    public enum Next {
        /** At the next wake-up. */
        DONE,
        /** At once. */
        MORE,
        /** In a moment: a row is locked, or another replica is settling the pool and may have read its wake-ups too early. */
        LATER
    }

    /**
     * What a round of settling has done.
     *
     * @param methods those that have new heads
     * @param mayOvertake whether a key that has just had its turn could get another before the unread wake-ups get their first
     * @param anyPostponed whether the pool has postponed wake-ups
     */
    public record Round(Next next, Set<String> methods, boolean mayOvertake, boolean anyPostponed) {}

    /**
     * What the search for tasks that have fallen due has found.
     *
     * @param pools those that have new wake-ups
     * @param untilNext when to search again, or null if no task is waiting for its time
     */
    public record FallenDue(Set<String> pools, @Nullable Duration untilNext) {}

    private final Database database;
    private final Dialect dialect;

    public KeyTable(Database database) {
        this.database = database;
        this.dialect = database.dialect();
    }

    public List<String> poolsWithWakeUps() {
        return database.run(dialect.distinct("pool", "pooled_wakeups")).map(row -> row.text("pool"));
    }

    /**
     * Acts on some of a pool's new wake-ups, or on some that have been postponed.
     *
     * @param maxRunning by pool, for those that this replica runs
     */
    public Round settle(String pool, Map<String, Integer> maxRunning, boolean ofPostponed) {
        PoolRow row = PoolRow.ofKeys(database, pool);
        Round round = database.inTransaction(
                Dialect.LOCK_TIMEOUT_SECONDS, session -> new Settlement(session, row, maxRunning, ofPostponed).run());
        return round.next() == Next.LATER && row.addIfMissing()
                ? new Round(Next.MORE, Set.of(), true, round.anyPostponed())
                : round;
    }

    /** Puts some of these methods' tasks whose time has come into the lines of their keys. */
    public FallenDue queueThoseDue(List<String> methods) {
        Set<String> pools = new HashSet<>();
        long next = Micros.NEVER;
        for (Row first : database.run(dialect.forEach(methods, method -> later(method, 1, 0)))
                .rows()) {
            long untilDue = first.number("until_due");
            if (untilDue <= 0) {
                untilDue = queueThoseDue(first.text("task_name"), pools);
            }
            next = Math.min(next, untilDue);
        }
        return new FallenDue(pools, next == Micros.NEVER ? null : Duration.of(next, ChronoUnit.MICROS));
    }

    /** Returns the time until there is more to do. It pages past rows that are locked. */
    private long queueThoseDue(String method, Set<String> pools) {
        for (int skipped = 0; ; skipped += ROWS_AT_ONCE) {
            List<Row> page = database.run(later(Sql.of("?", method), ROWS_AT_ONCE, skipped))
                    .rows();
            List<Row> due =
                    page.stream().filter(row -> row.number("until_due") <= 0).toList();
            if (!due.isEmpty() && queue(due)) {
                due.forEach(row -> pools.add(row.text("pool")));
                return 0;
            }
            if (due.size() < ROWS_AT_ONCE) {
                return due.size() < page.size() ? page.get(due.size()).number("until_due") : Micros.NEVER;
            }
        }
    }

    private Sql later(Sql method, int limit, int skipped) {
        return Sql.of(
                "select task_instance, version, task_name, execution_time - ? - ? as until_due, ? from ?"
                        + " where task_name = ? and picked = false and execution_time >= ? and execution_time < ? ? offset ? rows fetch first ? rows only",
                Stage.LATER.offset(),
                dialect.now(),
                WakeUp.COLUMNS,
                dialect.tasksBy("pooled_tasks_due"),
                method,
                Stage.LATER.offset(),
                Stage.OUT.offset(),
                dialect.byDueTime(),
                Sql.literal(skipped),
                Sql.literal(limit));
    }

    private boolean queue(List<Row> rows) {
        Sql update = dialect.updateUnlocked(
                rows.stream().map(RowVersion::of).toList(),
                Sql.of(
                        "stage = ?, execution_time = execution_time - ? + ?",
                        Stage.QUEUED.literal(),
                        Stage.LATER.offset(),
                        Stage.QUEUED.offset()),
                Sql.of("execution_time - ? >= 0", Stage.LATER.offset()));
        return database.inTransaction(Dialect.LOCK_TIMEOUT_SECONDS, session -> {
            boolean any = session.run(update).count() > 0;
            if (any) {
                session.run(
                        WakeUp.insertions(dialect, rows.stream().flatMap(row -> Stream.ofNullable(WakeUp.of(row)))));
            }
            return any;
        });
    }

    /**
     * Wakes the keys that have too few heads or too many, as after SQL that was written by hand or a change of the limit.
     *
     * @param maxRunning by pool. It is 1 for any other
     */
    public void wakeUnsettledKeys(Map<String, Integer> maxRunning) {
        Sql limit = Sql.of(
                "case pool ? else 1 end",
                Sql.join(
                        " ",
                        maxRunning.entrySet().stream()
                                .map(pool -> Sql.of("when ? then ?", pool.getKey(), Sql.literal(pool.getValue())))));
        Sql heads = Sql.of("count(case when stage = ? then 1 end)", Stage.HEAD.literal());
        Sql query = Sql.of(
                "select key_hash, pool from ? where key_hash is not null group by key_hash, pool"
                        + " having ? > ? or (? < ? and count(case when stage = ? then 1 end) > 0) fetch first ? rows only",
                dialect.tasksBy("pooled_tasks_key"),
                heads,
                limit,
                heads,
                limit,
                Stage.QUEUED.literal(),
                Sql.literal(10L * ROWS_AT_ONCE));
        List<Sql> insertions = WakeUp.insertions(
                dialect,
                database.run(query).rows().stream()
                        .map(row -> new WakeUp(row.text("pool"), row.text("key_hash"), null)));
        insertions.forEach(database::run);
    }
}
