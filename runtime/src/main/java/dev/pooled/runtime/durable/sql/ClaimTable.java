package dev.pooled.runtime.durable.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pooled.runtime.durable.format.CallFormat;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Claims rows for one replica, and records how the claims end. A row that is locked is passed over, so a change may have to
 * be tried again: {@link #stillClaimed} tells such a row from one that another replica has taken over.
 */
public final class ClaimTable {

    static final Sql IS_CLAIMABLE = Sql.of(
            "picked = false and execution_time <= ? and format <= ?",
            Sql.literal(Micros.LATEST),
            Sql.literal(CallFormat.VERSION));

    /** The error of an attempt whose replica is gone. Rows are recognised by it, so it is part of the stored format. */
    public static final String REPLICA_GONE =
            "The replica that ran this attempt died, or was out of reach for quarkus.pooled.durable.recover-after";

    private static final Sql RELEASE =
            Sql.of("picked = false, picked_by = null, last_heartbeat = null, version = version + 1");
    private static final Sql ALWAYS = Sql.of("true");

    /** Keeps the statements on many rows within what each database takes. */
    private static final int ROWS_AT_ONCE = 500;

    /** A claim of a replica that has stopped its heartbeat. */
    public record Orphan(RowVersion row, String method) {}

    private final Database database;
    private final Dialect dialect;
    private final String replica;

    public ClaimTable(Database database, String replica) {
        this.database = database;
        this.dialect = database.dialect();
        this.replica = replica;
    }

    /** The heartbeat is in the replica's own row. Earlier releases take a claim that has none for one that is alive. */
    static Sql claimBy(String replica) {
        return Sql.of("picked = true, picked_by = ?, last_heartbeat = null, version = version + 1", replica);
    }

    /** Deletes the rows of tasks that have succeeded, and claims up to the limit of those that are due. */
    public ClaimResult claim(List<RowVersion> finished, List<ClaimRequest.Source> methods, int limit) {
        boolean fits = finished.size() <= ROWS_AT_ONCE;
        int deleted = fits ? 0 : delete(finished);
        ClaimRequest request = new ClaimRequest(replica, methods, limit, 2 * limit);
        ClaimResult result = dialect.claim(database, fits ? finished : List.of(), request);
        deleted += result.deleted();
        List<Claim> claims = new ArrayList<>(result.claims());
        // Rows that are locked have filled the window, and must not hide those behind them.
        while (claims.size() < limit && result.due() >= request.window()) {
            request = request.wider(result.claims().size());
            result = dialect.claim(database, List.of(), request);
            claims.addAll(result.claims());
        }
        return new ClaimResult(deleted, claims, result.due(), result.untilNextDue());
    }

    /** Returns how many were deleted. */
    public int delete(List<RowVersion> rows) {
        return change(rows, dialect::deleteUnlocked);
    }

    /** Ends claims without using an attempt, and returns how many. */
    public int giveBack(List<RowVersion> rows) {
        return change(rows, some -> dialect.updateUnlocked(some, RELEASE, ALWAYS));
    }

    /** Counts a failed attempt, and has the next one follow after a delay. Returns false if the row is unchanged. */
    public boolean retryAfter(RowVersion row, String error, Duration delay) {
        return fail(row, error, TaskTable.dueAfter(dialect, delay));
    }

    /** Counts the last attempt. Returns false if the row is unchanged. */
    public boolean failForGood(RowVersion row, String error) {
        return fail(row, error, Sql.literal(Micros.NEVER));
    }

    private boolean fail(RowVersion row, String error, Sql due) {
        Sql assignments = Sql.of("?, execution_time = ?", failure(error), due);
        return database.run(dialect.updateUnlocked(List.of(row), assignments, ALWAYS))
                        .count()
                > 0;
    }

    private Sql failure(String error) {
        return Sql.of(
                "?, consecutive_failures = consecutive_failures + 1, last_failure = ?, last_error = ?",
                RELEASE,
                dialect.now(),
                error.getBytes(UTF_8));
    }

    /** Marks a task as failed whose last attempt has been counted by a {@linkplain #takeOver takeover}. */
    public boolean failAfterTakeover(RowVersion row) {
        Sql assignments = Sql.of("?, execution_time = ?", RELEASE, Sql.literal(Micros.NEVER));
        return database.run(dialect.updateUnlocked(List.of(row), assignments, ALWAYS))
                        .count()
                > 0;
    }

    /** All the rows that are claimed in this replica's name. */
    public Set<RowVersion> stillClaimed() {
        return Set.copyOf(database.run(Sql.of(
                        "select task_instance, version from ? where picked = true and picked_by = ?",
                        dialect.tasksBy("pooled_tasks_heartbeat"),
                        replica))
                .map(RowVersion::of));
    }

    public List<Orphan> findOrphans(Duration silence) {
        return database.run(Sql.of(
                        "select task_instance, version, task_name from ? where picked = true and picked_by <> ? and format <= ? and ?",
                        dialect.tasksBy("pooled_tasks_heartbeat"),
                        replica,
                        Sql.literal(CallFormat.VERSION),
                        isSilentFor(silence)))
                .map(row -> new Orphan(RowVersion.of(row), row.text("task_name")));
    }

    /**
     * Ends a claim unless its replica has been heard of again, and returns whether it has. That counts as an attempt, or else
     * a task that kills its process would do so for ever. Whoever claims the task next knows if it has any left.
     */
    public boolean takeOver(RowVersion row, Duration silence) {
        return database.run(dialect.updateUnlocked(List.of(row), failure(REPLICA_GONE), isSilentFor(silence)))
                        .count()
                > 0;
    }

    /** Replicas that write format 1 have their heartbeat in the task's row. */
    private Sql isSilentFor(Duration silence) {
        return Sql.of(
                "coalesce(last_heartbeat, (select heartbeat from {schema}.pooled_replicas where replica = picked_by), 0) < ? - ?",
                dialect.now(),
                Sql.literal(Micros.of(silence)));
    }

    /**
     * Locks a claimed row until the application's transaction ends, and deletes it in that if asked to. Returns false if it
     * is locked by someone else or no longer claimed.
     */
    public boolean takeInTransaction(Connection transaction, Claim claim, boolean delete) throws SQLException {
        return dialect.takeInTransaction(database.sessionOn(transaction), claim, delete);
    }

    private int change(List<RowVersion> rows, Function<List<RowVersion>, Sql> statement) {
        int changed = 0;
        for (int from = 0; from < rows.size(); from += ROWS_AT_ONCE) {
            changed += database.run(statement.apply(rows.subList(from, Math.min(from + ROWS_AT_ONCE, rows.size()))))
                    .count();
        }
        return changed;
    }
}
