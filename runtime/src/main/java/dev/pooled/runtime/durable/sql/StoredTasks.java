package dev.pooled.runtime.durable.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and changes rows for the application, in its transaction or apart from it. */
public final class StoredTasks {

    private static final int PAGE = 500;

    /** For a change that has to read each task's data. */
    private static final int SMALL_PAGE = 50;

    /** Longer than a frozen replica can keep a row locked. */
    private static final int LOCK_WAIT_SECONDS = 10;

    /** What is done to each task that is not running. */
    public sealed interface Change {

        /** The changes that the application can ask for. */
        enum Plain implements Change {
            RETRY,
            DELETE
        }

        /** Puts keyed tasks into the lines of another pool. */
        record Move(String pool) implements Change {}
    }

    private final Database database;
    private final Dialect dialect;
    private final @Nullable Connection transaction;

    /** With no connection that is in the application's transaction, it uses the extension's own. */
    public StoredTasks(Database database, @Nullable Connection transaction) {
        this.database = database;
        this.dialect = database.dialect();
        this.transaction = transaction;
    }

    /** The ids of the methods that have rows. */
    public List<String> methodIds() {
        return query(dialect.distinct("task_name", "pooled_tasks")).stream()
                .map(row -> row.text("task_name"))
                .toList();
    }

    public boolean wasStoredFor(String method, String pool) {
        return query(Sql.of(
                        "select pool from {schema}.pooled_tasks where task_name = ? fetch first 1 rows only", method))
                .stream()
                .anyMatch(row -> row.text("pool").equals(pool));
    }

    public long count(TaskFilter filter) {
        return query(Sql.of("select count(*) as tasks from {schema}.pooled_tasks where ?", filter.condition()))
                .get(0)
                .number("tasks");
    }

    /** The ids are found first, so that the database does not sort the tasks' data. */
    public List<TaskRow> list(TaskFilter filter, int limit) {
        Sql first = Sql.of(
                "select task_instance as listed_id, case when execution_time = ? then last_failure else coalesce(due_time, execution_time) end"
                        + " as listed_due, coalesce(sequence_number, 0) as listed_number from {schema}.pooled_tasks where ? order by 2, 3, 1 fetch first ? rows only",
                Stage.OUT.offset(),
                filter.condition(),
                Sql.literal(limit));
        return query(Sql.of(
                        "select ? from (?) listed join {schema}.pooled_tasks on task_instance = listed_id order by listed_due, listed_number, listed_id",
                        TaskRow.COLUMNS,
                        first))
                .stream()
                .map(TaskRow::of)
                .toList();
    }

    /**
     * Changes the tasks that are not running, a page at a time, and returns how many.
     *
     * @param onlyWithData null, or which of them to change by the data in their rows
     * @param woken is told the pool of each key that has been woken
     */
    public long change(
            Change change, TaskFilter filter, @Nullable Predicate<byte[]> onlyWithData, Consumer<String> woken) {
        int size = onlyWithData == null ? PAGE : SMALL_PAGE;
        Sql wanted = Sql.of("? and picked = false", filter.condition());
        Sql columns = Sql.of(
                "task_instance, version, ?, case when ? then 1 end as wanted, ? as task_data",
                WakeUp.COLUMNS,
                wanted,
                onlyWithData == null ? Sql.of("null") : Sql.of("case when ? then task_data end", wanted));
        ToLongFunction<List<Row>> changePage = page -> change(
                change,
                filter,
                withoutRunning(page.stream()
                        .filter(row -> row.has("wanted")
                                && (onlyWithData == null || onlyWithData.test(row.bytes("task_data"))))
                        .toList()),
                woken);
        Sql first = Sql.of(
                "select ? from {schema}.pooled_tasks where ? fetch first ? rows only",
                columns,
                wanted,
                Sql.literal(size));
        Set<String> tried = new HashSet<>();
        long changed = 0;
        for (List<Row> found = current(first, size); found.size() < size; found = current(first, size)) {
            List<Row> untried = found.stream()
                    .filter(row -> tried.add(row.text("task_instance")))
                    .toList();
            long now = changePage.applyAsLong(untried);
            changed += now;
            // A row that has gone meanwhile may have been displaced by a duplicate, which has to be found in its place.
            if (now == untried.size() || onlyWithData != null) {
                return changed;
            }
        }
        List<Row> page;
        // There are many. One walk along the primary key takes time in proportion to the table, whatever the planner
        // believes.
        String after = "";
        do {
            page = current(
                    Sql.of(
                            "select ? from ? where task_instance > ? order by task_instance fetch first ? rows only",
                            columns,
                            dialect.tasksBy("primary"),
                            after,
                            Sql.literal(size)),
                    size);
            changed += changePage.applyAsLong(page);
            after = page.isEmpty() ? after : page.get(page.size() - 1).text("task_instance");
        } while (page.size() == size);
        return changed;
    }

    private long change(Change change, TaskFilter filter, List<Row> rows, Consumer<String> woken) {
        if (rows.isEmpty()) {
            return 0;
        }

        List<WakeUp> wakeUps = rows.stream()
                .flatMap(row -> Stream.ofNullable(WakeUp.of(row)))
                .flatMap(old -> change instanceof Change.Move move
                        ? Stream.of(old, new WakeUp(move.pool(), old.keyHash(), old.duplicateHash()))
                        : Stream.of(old))
                .toList();
        List<Sql> statements = new ArrayList<>(WakeUp.insertions(dialect, wakeUps.stream()));
        if (change instanceof Change.Move move) {
            // A settlement reads a key's rows pool by pool, and would miss one that moves meanwhile.
            statements.add(0, PoolRow.ofKeys(database, move.pool()).awaitLock());
        }
        statements.add(statementFor(change, rows, filter.stillChangeable()));
        int changed = run(statements).get(statements.size() - 1).count();
        wakeUps.forEach(wakeUp -> woken.accept(wakeUp.pool()));
        return changed;
    }

    private Sql statementFor(Change change, List<Row> rows, Sql condition) {
        if (change instanceof Change.Move move) {
            // It holds the pool's lock, and so waits for no row. One that is locked moves at a later review.
            return dialect.updateUnlocked(
                    rows.stream().map(RowVersion::of).toList(), Sql.of("pool = ?", move.pool()), condition);
        }
        List<String> ids = rows.stream().map(row -> row.text("task_instance")).toList();
        return change == Change.Plain.DELETE
                ? dialect.delete(ids, condition)
                : Sql.of(
                        "update ? set ? where task_instance in (?) and ?",
                        dialect.tasksBy("primary"),
                        dueNow(),
                        Sql.list(ids.stream()),
                        condition);
    }

    /** A head keeps its key, and any other keyed task waits for it. MariaDB assigns from left to right, so the stage is last. */
    private Sql dueNow() {
        Sql now = dialect.now();
        return Sql.of(
                "execution_time = ? + case when stage <> ? then ? else 0 end, due_time = case when stage is not null then ? end,"
                        + " consecutive_failures = 0, stage = case when stage <> ? then ? else stage end",
                now,
                Stage.HEAD.literal(),
                Stage.QUEUED.offset(),
                now,
                Stage.HEAD.literal(),
                Stage.QUEUED.literal());
    }

    /**
     * The first rows, by id, that a change would reach. It takes no lock, so that callers can go on storing. Where a change sees
     * more than its transaction's snapshot, the rows that are committed now count too.
     */
    private List<Row> current(Sql query, int limit) {
        List<Row> rows = query(query);
        if (transaction == null || !dialect.changesSeePastSnapshot()) {
            return rows;
        }
        Map<String, Row> byId = new TreeMap<>();
        Stream.concat(database.run(query).rows().stream(), rows.stream())
                .forEach(row ->
                        byId.merge(row.text("task_instance"), row, (now, then) -> now.has("wanted") ? now : then));
        return byId.values().stream().limit(limit).toList();
    }

    /** A statement that looks past its snapshot would lock a running task's row, though it leaves that unchanged. */
    private List<Row> withoutRunning(List<Row> rows) {
        if (rows.isEmpty() || transaction == null || !dialect.changesSeePastSnapshot()) {
            return rows;
        }
        Sql query = Sql.of(
                "select task_instance from ? where task_instance in (?) and picked = true",
                dialect.tasksBy("primary"),
                Sql.list(rows.stream().map(row -> row.text("task_instance"))));
        Set<String> running = Set.copyOf(database.run(query).map(row -> row.text("task_instance")));
        return rows.stream()
                .filter(row -> !running.contains(row.text("task_instance")))
                .toList();
    }

    private List<Row> query(Sql query) {
        return transaction == null
                ? database.run(query).rows()
                : run(List.of(query)).get(0).rows();
    }

    private List<Result> run(List<Sql> statements) {
        if (transaction == null) {
            return database.inTransaction(LOCK_WAIT_SECONDS, session -> session.run(statements));
        }
        try {
            return database.sessionOn(transaction).run(statements);
        } catch (SQLException e) {
            throw new DatabaseException("Could not use the tables of durable tasks in the caller's transaction", e);
        }
    }
}
