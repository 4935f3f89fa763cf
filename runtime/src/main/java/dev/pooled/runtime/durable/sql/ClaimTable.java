package dev.pooled.runtime.durable.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pooled.runtime.durable.format.CallFormat;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

    private static final Sql UNCLAIM = Sql.of("picked = false, picked_by = null, version = version - 1");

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
    public ClaimResult claim(List<Claim> finished, ClaimRequest first) {
        boolean fits = finished.size() <= ROWS_AT_ONCE;
        int deleted = fits ? 0 : delete(finished);
        ClaimRequest request = first;
        ClaimResult result = dialect.claim(database, fits ? deletionOf(finished) : List.of(), request, replica);
        deleted += result.deleted();
        Set<String> methodsDue = result.methodsDue();

        List<Claim> claims = new ArrayList<>(result.claims());
        // Rows that are locked have filled the window, and must not hide those behind them.
        while (claims.size() < first.limit() && result.due() >= request.window()) {
            request = request.wider(result.claims().size());
            result = dialect.claim(database, List.of(), request, replica);
            claims.addAll(result.claims());
        }
        requeue(claims.stream().filter(Claim::isOutOfTurn).toList());
        claims.removeIf(Claim::isOutOfTurn);
        return new ClaimResult(deleted, claims, result.due(), methodsDue, result.untilNextDue());
    }

    /** An earlier release or SQL by hand retries a task by making it due. A keyed one has to wait for its key all the same. */
    private void requeue(List<Claim> claims) {
        Sql assignments = Sql.of(
                "?, due_time = execution_time, execution_time = execution_time + ?, stage = ?",
                UNCLAIM,
                Stage.QUEUED.offset(),
                Stage.QUEUED.literal());
        for (List<Claim> some : chunksOf(claims)) {
            changeAndWake(
                    dialect.updateUnlocked(
                            some.stream().map(Claim::row).toList(),
                            assignments,
                            Sql.of("stage <> ?", Stage.HEAD.literal())),
                    some);
        }
    }

    /** Deletes rows and wakes their keys, and returns how many. */
    public int delete(List<Claim> claims) {
        return chunksOf(claims).stream()
                .mapToInt(
                        some -> database.runAtomically(deletionOf(some)).get(0).count())
                .sum();
    }

    private List<Sql> deletionOf(List<Claim> claims) {
        return claims.isEmpty()
                ? List.of()
                : andWake(dialect.deleteUnlocked(claims.stream().map(Claim::row).toList()), claims);
    }

    private int changeAndWake(Sql change, List<Claim> claims) {
        return database.runAtomically(andWake(change, claims)).get(0).count();
    }

    private List<Sql> andWake(Sql change, List<Claim> claims) {
        return Stream.concat(Stream.of(change), wakeUpsOf(claims).stream()).toList();
    }

    private List<Sql> wakeUpsOf(List<Claim> claims) {
        return WakeUp.insertions(dialect, claims.stream().flatMap(claim -> Stream.ofNullable(claim.wakeUp())));
    }

    /** Ends claims without using an attempt, and returns how many. */
    public int giveBack(List<RowVersion> rows) {
        return change(rows, some -> dialect.updateUnlocked(some, RELEASE, Sql.ALWAYS));
    }

    /** Undoes claims whose tasks have not begun, so that a duplicate can still displace them. Returns how many. */
    public int unclaim(List<RowVersion> rows) {

        return change(rows, some -> dialect.updateUnlocked(some, UNCLAIM, Sql.of("picked_by = ?", replica)));
    }

    /** Counts a failed attempt, and has the next one follow after a delay. It keeps its key. Returns false if the row is unchanged. */
    public boolean retryAfter(RowVersion row, String error, Duration delay) {
        Sql assignments = Sql.of(
                "?, due_time = null, execution_time = ?", failure(error), TaskTable.dueAfter(dialect.now(), delay));
        return database.run(dialect.updateUnlocked(List.of(row), assignments, Sql.ALWAYS))
                        .count()
                > 0;
    }

    /**
     * Marks a task as failed, and frees its key. Returns false if the row is unchanged.
     *
     * @param error that of the last attempt, or null if a {@linkplain #takeOver takeover} has counted that already
     */
    public boolean failForGood(Claim claim, @Nullable String error) {
        Sql assignments = Sql.of(
                "?, execution_time = ?, stage = case when stage is not null then ? end",
                error == null ? RELEASE : failure(error),
                Stage.OUT.offset(),
                Stage.OUT.literal());
        return changeAndWake(dialect.updateUnlocked(List.of(claim.row()), assignments, Sql.ALWAYS), List.of(claim)) > 0;
    }

    private Sql failure(String error) {
        return Sql.of(
                "?, consecutive_failures = consecutive_failures + 1, last_failure = ?, last_error = ?",
                RELEASE,
                dialect.now(),
                error.getBytes(UTF_8));
    }

    /**
     * The time until the next retry of these methods, or zero if this replica is running one of their tasks.
     *
     * @param anyDue whether a first attempt counts too, if it is due
     */
    public Optional<Duration> untilNextRetry(List<String> methods, boolean anyDue) {
        Sql now = dialect.now();
        Sql query = Sql.of(
                "select min(execution_time) - ? as until_due from {schema}.pooled_tasks where task_name in (?)"
                        + " and (picked_by = ? or ? and (consecutive_failures > 0 or execution_time <= ?))",
                now,
                Sql.list(methods.stream()),
                replica,
                IS_CLAIMABLE,
                anyDue ? now : Sql.literal(-1));
        return database.run(query).rows().stream()
                .filter(row -> row.has("until_due"))
                .map(row -> Duration.of(Math.max(row.number("until_due"), 0), ChronoUnit.MICROS))
                .findFirst();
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
                "coalesce(last_heartbeat, (select max(heartbeat) from {schema}.pooled_replicas where replica = picked_by), 0) < ? - ?",
                dialect.now(),
                Sql.literal(Micros.of(silence)));
    }

    /**
     * Takes a claimed row in the application's transaction. Deleting it wakes its key.
     *
     * @return false if the row is locked by someone else, or no longer claimed
     */
    public boolean takeInTransaction(Connection transaction, Claim claim, Take take) throws SQLException {
        Session session = database.sessionOn(transaction);
        boolean taken = dialect.takeInTransaction(session, claim, take);
        if (taken && take == Take.DELETE && claim.wakeUp() != null) {
            session.run(wakeUpsOf(List.of(claim)));
        }
        return taken;
    }

    /** Whether {@link #takeInTransaction} has failed only because the transaction may not write. */
    public boolean isReadOnly(SQLException failure) {
        return dialect.classify(failure) == Dialect.Failure.READ_ONLY;
    }

    private int change(List<RowVersion> rows, Function<List<RowVersion>, Sql> statement) {
        return chunksOf(rows).stream()
                .mapToInt(some -> database.run(statement.apply(some)).count())
                .sum();
    }

    private static <T> List<List<T>> chunksOf(List<T> all) {
        return IntStream.iterate(0, from -> from < all.size(), from -> from + ROWS_AT_ONCE)
                .mapToObj(from -> all.subList(from, Math.min(from + ROWS_AT_ONCE, all.size())))
                .toList();
    }
}
