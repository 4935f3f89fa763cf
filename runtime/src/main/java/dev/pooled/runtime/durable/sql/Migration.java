package dev.pooled.runtime.durable.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** Brings the tables up to date, beside replicas that are doing the same and others that are using them. */
final class Migration {

    private static final Logger LOG = Logger.getLogger(Migration.class);

    /** For how long it is tried, with pauses in which the callers that have queued behind it get through. */
    private static final int ROUNDS = 10;

    private static final long PAUSE_MILLIS = 2_000;

    /** A column of each of the other tables. */
    private static final Map<String, String> OTHER_TABLES = Map.of(
            "pooled_wakeups",
            "key_hash",
            "pooled_pools",
            "last_permit",
            "pooled_methods",
            "last_seen",
            "pooled_replicas",
            "heartbeat");

    private enum Found {
        NO_TABLE,
        OLD_TABLE,
        TABLE
    }

    private final Dialect dialect;
    private final OwnConnections connections;
    private final String schema;

    Migration(Dialect dialect, OwnConnections connections, String quotedSchema) {
        this.dialect = dialect;
        this.connections = connections;
        this.schema = quotedSchema;
    }

    void run(boolean mayMigrate) throws SQLException, InterruptedException {
        for (int round = 1; ; round++) {
            try {
                migrate(mayMigrate);
                return;
            } catch (SQLException e) {
                if (round == ROUNDS || dialect.classify(e) != Dialect.Failure.CONTENTION) {
                    throw e;
                }
                LOG.infof(
                        "Waiting to set up the tables of durable tasks, which another session is using: %s",
                        e.getMessage());
                Thread.sleep(ThreadLocalRandom.current().nextLong(PAUSE_MILLIS / 2, PAUSE_MILLIS));
            }
        }
    }

    /** It looks first, because a statement that would change nothing still locks the table. */
    private void migrate(boolean mayMigrate) throws SQLException {
        // A column that is missing would hide that the table may not be read.
        Found tasks = look("pooled_tasks", "version") == Found.NO_TABLE
                ? Found.NO_TABLE
                : look("pooled_tasks", "sequence_number");
        boolean complete = tasks == Found.TABLE;
        for (Map.Entry<String, String> table : OTHER_TABLES.entrySet()) {
            complete = complete && look(table.getKey(), table.getValue()) == Found.TABLE;
        }
        if (complete) {
            return;
        }
        List<Sql> script = scriptFor(tasks);
        String problem = "The tables of durable tasks are " + (tasks == Found.NO_TABLE ? "missing" : "out of date");
        if (!mayMigrate) {
            throw new SetupException(
                    problem + ", and quarkus.pooled.durable.create-tables is false. " + advise(script), null);
        }
        try {
            connections.use(connection -> runWithoutTimeout(connection, script));
        } catch (SQLException e) {
            if (dialect.classify(e) == Dialect.Failure.DENIED) {
                throw new SetupException(
                        problem + ", and the data source's user may not change that. " + advise(script), e);
            }
            throw e;
        }
    }

    private Found look(String table, String column) throws SQLException {
        Sql query = Sql.of("select " + column + " from {schema}." + table + " where 1 = 0")
                .inSchema(schema);
        try {
            connections.use(connection -> dialect.run(connection, List.of(query)));
            return Found.TABLE;
        } catch (SQLException e) {
            return switch (dialect.classify(e)) {
                case MISSING_TABLE -> Found.NO_TABLE;
                case MISSING_COLUMN -> Found.OLD_TABLE;
                case DENIED ->
                    throw new SetupException(
                            "The data source's user may not read " + schema + "." + table
                                    + ". Grant it select, insert, update and delete on pooled_tasks, pooled_wakeups, pooled_pools,"
                                    + " pooled_methods and pooled_replicas, and the use of pooled_sequence.",
                            e);
                default -> throw e;
            };
        }
    }

    private List<Sql> scriptFor(Found tasks) {
        Tables tables = new Tables(dialect);
        List<Sql> script = new ArrayList<>();
        script.add(tasks == Found.OLD_TABLE ? tables.upgradeTasks() : tables.createTasks());
        // It needs the strongest lock, and asking for that after an index's weaker one could deadlock with a caller.
        script.addAll(dialect.withoutCompression());
        if (tasks != Found.OLD_TABLE) {
            script.addAll(tables.createFirstIndexes());
        }
        script.addAll(tables.createTheRest());
        return script.stream().map(statement -> statement.inSchema(schema)).toList();
    }

    /** An index on a large table takes its time. */
    private boolean runWithoutTimeout(Connection connection, List<Sql> script) throws SQLException {
        OwnConnections.limitWaits(connection, false);
        try {
            dialect.migrate(connection, script);
            return true;
        } finally {
            if (!connection.isClosed()) {
                OwnConnections.limitWaits(connection, true);
            }
        }
    }

    private static String advise(List<Sql> script) {
        return script.stream().map(Sql::text).collect(Collectors.joining(";\n", "Run this SQL:\n", ";"));
    }
}
