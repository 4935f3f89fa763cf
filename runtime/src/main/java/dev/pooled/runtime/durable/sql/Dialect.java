package dev.pooled.runtime.durable.sql;

import io.agroal.api.configuration.supplier.AgroalConnectionFactoryConfigurationSupplier;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What differs between the databases. On the extension's own connections, no statement waits for a locked row, and none
 * leaves a transaction open, so a replica that freezes keeps nothing locked.
 */
public abstract sealed class Dialect permits PostgreSql, MariaDb, H2 {

    /** After this long the database gives a statement up, so that it leaves no session behind. */
    static final int STATEMENT_TIMEOUT_SECONDS = 14;

    /** After a failover, a read could else wait for as long as TCP does. */
    static final int NETWORK_TIMEOUT_SECONDS = 15;

    /** The wait for a lock on a whole table. Callers queue behind a migration that waits, so it is short. */
    static final int LOCK_TIMEOUT_SECONDS = 1;

    /** By Quarkus's name for the kind of database. */
    public static Dialect of(String kind) {
        return switch (kind) {
            case "postgresql" -> new PostgreSql();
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

    /** Runs statements, in order, on one of the extension's own connections. */
    List<Result> run(Connection connection, List<Sql> statements) throws SQLException {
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

    /** For a query on one method's rows that are claimed, or on those that are not. */
    Sql byDueTime() {
        return Sql.of("order by execution_time");
    }

    /** Finds each {@code task_name} without reading all rows. */
    Sql methodIds() {
        return Sql.of("select distinct task_name from {schema}.pooled_tasks");
    }

    /** Changes those of the rows that still have their versions, are not locked and meet a condition. */
    abstract Sql updateUnlocked(List<RowVersion> rows, Sql assignments, Sql condition);

    abstract Sql deleteUnlocked(List<RowVersion> rows);

    /** Locks those of the rows that it can, and gives each as a {@code locked_id}. */
    Sql lockUnlocked(List<RowVersion> rows) {
        return Sql.of(
                "select task_instance locked_id from ? where task_instance in (?) and (?) limit ? for update skip locked",
                tasksBy("primary"),
                Sql.list(rows.stream().map(RowVersion::id)),
                Sql.join(
                        " or ",
                        rows.stream().map(row -> Sql.of("task_instance = ? and version = ?", row.id(), row.version()))),
                Sql.literal(rows.size()));
    }

    /** Deletes the rows of tasks that have succeeded, and then claims others. */
    ClaimResult claim(Database database, List<RowVersion> finished, ClaimRequest request) {
        return new StepwiseClaim(database, request).run(finished);
    }

    /**
     * Locks a claimed row, or deletes it, in the application's transaction. Returns false if it is locked by someone else
     * or is no longer as it was claimed.
     */
    boolean takeInTransaction(Database.Session transaction, Claim claim, boolean delete) throws SQLException {
        return transaction
                        .run(delete ? deleteUnlocked(List.of(claim.row())) : lockUnlocked(List.of(claim.row())))
                        .get(0)
                        .count()
                > 0;
    }
}
