package dev.pooled.runtime.durable.sql;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalConnectionFactoryConfigurationSupplier;
import jakarta.ws.rs.DELETE;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * What differs between the databases. On the extension's own connections, claims wait for no locked row, and each
 * statement commits at once unless it has to be in a transaction, so a replica that freezes keeps little locked.
 */
public abstract sealed class Dialect permits PostgreSql, MariaDb, H2 {

    /** After this long the database gives a statement up, so that it leaves no session behind. */
    static final int STATEMENT_TIMEOUT_SECONDS = 14;

    /** After a failover, a read could else wait for as long as TCP does. */
    static final int NETWORK_TIMEOUT_SECONDS = 15;

    /** The wait for a lock on a whole table. Callers queue behind a migration that waits, so it is short. */
    static final int LOCK_TIMEOUT_SECONDS = 1;

    /** After this long the database ends a transaction of the extension's own whose replica has frozen. */
    static final int IDLE_TIMEOUT_SECONDS = 4;

    /** By Quarkus's name for the kind of database. */
    public static Dialect of(String kind, AgroalDataSource application) {
        var driver =
                application.getConfiguration().connectionPoolConfiguration().connectionFactoryConfiguration();
        return switch (kind) {
            case "postgresql" -> new PostgreSql(driver.jdbcUrl() + driver.jdbcProperties());
            case "mariadb" -> new MariaDb();
            case "h2" -> new H2();
            default -> throw new IllegalArgumentException(kind);
        };
    }

    // Connections

    /** Adapts a copy of the application's settings for the extension's own connections. */
    abstract void configure(AgroalConnectionFactoryConfigurationSupplier connections);

    /** Checks and prepares the database itself, once. */
    abstract void prepare(Connection connection, String url) throws SQLException;

    /** Prepares each of the extension's own connections. */
    void prepareConnection(Connection connection) throws SQLException {}

    /** Runs statements, in order, on one of the extension's own connections. */
    List<Result> run(Connection connection, List<Sql> statements) throws SQLException {
        return runEach(connection, statements);
    }

    /** Whether {@link #run} commits all of its statements together. */
    boolean runsAtomically() {
        return false;
    }

    /** Runs some of the statements of a transaction on one of the extension's own connections. */
    abstract List<Result> runInTransaction(
            Connection connection, List<Sql> statements, boolean first, int lockWaitSeconds) throws SQLException;

    /** Runs statements on one of the application's connections, whatever its session's settings. */
    List<Result> runForApplication(Connection connection, List<Sql> statements) throws SQLException {
        return runEach(connection, statements);
    }

    static List<Result> runEach(Connection connection, List<Sql> statements) throws SQLException {
        List<Result> results = new ArrayList<>();
        for (Sql statement : statements) {
            results.addAll(statement.run(connection));
        }
        return results;
    }

    // The schema

    /** Undoes, for one transaction, a choice of schema that another client of a pooler has left on the server's session. */
    void forgetInheritedSchema(Connection connection) throws SQLException {}

    /** Finds the {@code name} of the schema in which this connection would find or create the table, and if it is {@code found}. */
    abstract Sql currentSchema();

    String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    abstract String binaryType();

    String tableOptions() {
        return "";
    }

    /** What keeps the rows that have no key out of an index, where that is possible. */
    String onlyKeyedRows() {
        return "";
    }

    /** What keeps the database from compressing calls, where it would. */
    List<Sql> withoutCompression() {
        return List.of();
    }

    String addColumns(List<String> definitions) {
        return definitions.stream()
                .map(definition -> "\n    add column if not exists " + definition)
                .collect(Collectors.joining(","));
    }

    /** Runs statements that create or alter tables, for as long as they take. */
    abstract void migrate(Connection connection, List<Sql> statements) throws SQLException;

    /** What a statement's failure means for the setting up of the tables, or for the connection. */
    enum Failure {
        MISSING_TABLE,
        MISSING_COLUMN,
        DENIED,
        /** Another session has a lock, or has made the same change first. */
        CONTENTION,
        READ_ONLY,
        OTHER
    }

    abstract Failure classify(SQLException failure);

    // Tasks

    abstract Sql now();

    /** The table, for a query that must go by one index. The planner's statistics say little about a queue. */
    Sql tasksBy(String index) {
        return Sql.of("{schema}.pooled_tasks");
    }

    /** The next number of the sequence that orders keyed calls. */
    Sql nextNumber() {
        return Sql.of("next value for {schema}.pooled_sequence");
    }

    /** Sorts by the last column of an index, whose other columns are constant in the query. */
    Sql orderBy(List<String> constant, String column, String direction) {
        return Sql.of("order by " + column + " " + direction);
    }

    /** For a query on one method's rows that are not claimed. */
    final Sql byDueTime() {
        return orderBy(List.of("task_name", "picked"), "execution_time", "asc");
    }

    /** Finds each value of the first column of an index, without reading all rows. */
    Sql distinct(String column, String table) {
        return Sql.of("select distinct " + column + " from {schema}." + table);
    }

    /** One statement that runs a query for each of some values. */
    Sql forEach(List<String> values, UnaryOperator<Sql> query) {
        return Sql.join(" union all ", values.stream().map(value -> Sql.of("(?)", query.apply(Sql.of("?", value)))));
    }

    /** Where a row's id is among some, from 1. */
    abstract Sql positionIn(List<String> ids);

    /** Whether an update or a deletion reaches rows that were committed after its transaction's snapshot. */
    boolean changesSeePastSnapshot() {
        return false;
    }

    /** Waits for rows that are locked. */
    Sql delete(List<String> ids, Sql condition) {
        return Sql.of(
                "delete from {schema}.pooled_tasks where task_instance in (?) and ?",
                Sql.list(ids.stream()),
                condition);
    }

    Sql deleteWakeUps(String pool, List<Long> ids) {
        return Sql.of("delete from {schema}.pooled_wakeups where pool = ? and id in (?)", pool, Sql.list(ids.stream()));
    }

    /** Changes those of the rows that still have their versions, are not locked and meet a condition. */
    abstract Sql updateUnlocked(List<RowVersion> rows, Sql assignments, Sql condition);

    abstract Sql deleteUnlocked(List<RowVersion> rows);

    /** Locks those of the rows that it can, and gives each as a {@code locked_id}. */
    Sql lockUnlocked(List<RowVersion> rows) {
        return Sql.of(
                "select task_instance locked_id from ? where task_instance in (?) and (?) fetch first ? rows only for update skip locked",
                tasksBy("primary"),
                Sql.list(rows.stream().map(RowVersion::id)),
                Sql.join(
                        " or ",
                        rows.stream().map(row -> Sql.of("task_instance = ? and version = ?", row.id(), row.version()))),
                Sql.literal(rows.size()));
    }

    /** Runs the statements that delete the rows of finished tasks, if there are any, and then claims others. */
    ClaimResult claim(Database database, List<Sql> deletion, ClaimRequest request, String replica) {
        return new StepwiseClaim(database, request, replica).run(deletion);
    }

    /**
     * Takes a claimed row in the application's transaction.
     *
     * @return false if the row is locked by someone else, or is no longer as it was claimed
     * @throws SQLException also if the transaction is read-only, in which case that can still commit
     */
    boolean takeInTransaction(Session transaction, Claim claim, Take take) throws SQLException {
        List<RowVersion> row = List.of(claim.row());
        Sql statement =
                switch (take) {
                    case LOCK -> lockUnlocked(row);
                    case DELETE -> deleteUnlocked(row);
                    case MARK -> updateUnlocked(row, markAsDone(), Sql.ALWAYS);
                };
        return transaction.run(statement).count() > 0;
    }

    final Sql markAsDone() {
        return Sql.of("last_success = ?", now());
    }
}
