package dev.pooled.runtime.durable.sql;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.agroal.api.configuration.AgroalConnectionFactoryConfiguration.TransactionIsolation;
import io.agroal.api.configuration.supplier.AgroalConnectionFactoryConfigurationSupplier;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** H2, embedded or as a server. */
final class H2 extends Dialect {

    private static final Logger LOG = Logger.getLogger(H2.class);

    /** A database in a file of this process, which has not been told how to end. */
    private static final Pattern CLOSES_ON_EXIT = Pattern.compile(
            "(?i)jdbc:h2:(?!mem:|tcp:|ssl:|.*;\\s*(DB_CLOSE_ON_EXIT\\s*=\\s*FALSE|AUTO_SERVER\\s*=\\s*TRUE)).*");

    @Override
    void configure(AgroalConnectionFactoryConfigurationSupplier connections) {
        connections.jdbcTransactionIsolation(TransactionIsolation.READ_COMMITTED);
    }

    @Override
    void prepare(Connection connection, String url) {
        if (CLOSES_ON_EXIT.matcher(url).matches()) {
            LOG.warn("H2 closes itself at SIGTERM, before the durable tasks that are running can finish. "
                    + "Add ;DB_CLOSE_ON_EXIT=FALSE to the URL of its data source.");
        }
        try {
            // By default H2 keeps a commit in memory for half a second, and would lose a stored call to kill -9.
            Sql.of("set write_delay 0").run(connection);
        } catch (SQLException e) {
            LOG.warn("H2 may lose the last durable tasks in a crash. Have its administrator run SET WRITE_DELAY 0.", e);
        }
    }

    @Override
    List<Result> runInTransaction(Connection connection, List<Sql> statements, boolean first, int lockWaitSeconds)
            throws SQLException {
        if (first) {
            limitLockWaits(connection, lockWaitSeconds);
        }
        return runEach(connection, statements);
    }

    @Override
    void prepareConnection(Connection connection) throws SQLException {
        limitLockWaits(connection, LOCK_TIMEOUT_SECONDS);
    }

    private static void limitLockWaits(Connection connection, int seconds) throws SQLException {
        Sql.of("set lock_timeout " + SECONDS.toMillis(seconds)).run(connection);
    }

    @Override
    Sql currentSchema() {
        return Sql.of("select current_schema as name, count(*) as found from INFORMATION_SCHEMA.TABLES"
                + " where TABLE_SCHEMA = current_schema and lower(TABLE_NAME) = 'pooled_tasks'");
    }

    @Override
    String binaryType() {
        return "varbinary";
    }

    @Override
    String addColumns(List<String> definitions) {
        return definitions.stream().collect(Collectors.joining(",\n    ", " add (\n    ", "\n)"));
    }

    /** H2 alters a table by copying it, and other sessions must neither write to the old one nor find it missing. */
    @Override
    void migrate(Connection connection, List<Sql> statements) throws SQLException {
        boolean alone = statements.get(0).text().startsWith("alter") && pauseOthers(connection);
        try {
            run(connection, statements);
        } finally {
            if (alone) {
                Sql.of("set exclusive 0").run(connection);
            }
        }
    }

    /** Only an administrator may. */
    private boolean pauseOthers(Connection connection) throws SQLException {
        try {
            Sql.of("set exclusive 1").run(connection);
            return true;
        } catch (SQLException e) {
            if (classify(e) == Failure.DENIED) {
                return false;
            }
            throw e;
        }
    }

    @Override
    Failure classify(SQLException failure) {
        return switch (String.valueOf(failure.getSQLState())) {
            case "42S02", "42S03", "42S04" -> Failure.MISSING_TABLE;
            case "42S22" -> Failure.MISSING_COLUMN;
            case "90040", "90096" -> Failure.DENIED;
            case "HYT00", "23505", "40001", "42S01", "42S11", "42S21", "90035", "90135" -> Failure.CONTENTION;
            // Two sessions that create an index at once get a general error.
            default ->
                String.valueOf(failure.getMessage()).contains("object already exists")
                        ? Failure.CONTENTION
                        : Failure.OTHER;
        };
    }

    /** The replica's clock, since H2's stands still in a transaction. */
    @Override
    Sql now() {
        return Sql.of("cast(? as bigint)", Micros.of(Instant.now()));
    }

    /** H2 sorts by an index only if all its columns are named. */
    @Override
    Sql orderBy(List<String> constant, String column, String direction) {
        return Sql.of(Stream.concat(constant.stream(), Stream.of(column))
                .map(each -> each + " " + direction)
                .collect(Collectors.joining(", ", "order by ", "")));
    }

    @Override
    Sql positionIn(List<String> ids) {
        Stream<Sql> cases =
                IntStream.range(0, ids.size()).mapToObj(i -> Sql.of("when ? then ?", ids.get(i), Sql.literal(i + 1L)));
        return Sql.of("case task_instance ? end", Sql.join(" ", cases));
    }

    @Override
    Sql updateUnlocked(List<RowVersion> rows, Sql assignments, Sql condition) {
        return merge(rows, Sql.of("and ? then update set ?", condition, assignments));
    }

    @Override
    Sql deleteUnlocked(List<RowVersion> rows) {
        return merge(rows, Sql.of("then delete"));
    }

    private Sql merge(List<RowVersion> rows, Sql action) {
        return Sql.of(
                "merge into {schema}.pooled_tasks using (?) locked on task_instance = locked_id when matched ?",
                lockUnlocked(rows),
                action);
    }
}
