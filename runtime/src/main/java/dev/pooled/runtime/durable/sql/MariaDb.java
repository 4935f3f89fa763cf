package dev.pooled.runtime.durable.sql;

import io.agroal.api.configuration.AgroalConnectionFactoryConfiguration.TransactionIsolation;
import io.agroal.api.configuration.supplier.AgroalConnectionFactoryConfigurationSupplier;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;

/** MariaDB, where a statement locks every row and gap that it scans. So rows are locked only by their primary keys. */
final class MariaDb extends Dialect {

    /** The safeguard against statements that name no key would refuse some of these, which do. */
    private static final String SETTINGS = "set statement sql_safe_updates = 0";

    @Override
    void configure(AgroalConnectionFactoryConfigurationSupplier connections) {
        // Under a stricter isolation, the search for a row that is gone would lock the gap that callers insert into.
        connections.jdbcTransactionIsolation(TransactionIsolation.READ_COMMITTED);
    }

    @Override
    void prepare(Connection connection, String url) throws SQLException {
        DatabaseMetaData server = connection.getMetaData();
        boolean skipsLocked = server.getDatabaseMajorVersion() * 100 + server.getDatabaseMinorVersion() >= 1006;
        if (!server.getDatabaseProductName().equals("MariaDB") || !skipsLocked) {
            throw new SetupException(
                    "Durable tasks need MariaDB 10.6 or later, but the server is " + server.getDatabaseProductName()
                            + " " + server.getDatabaseProductVersion()
                            + ". Name another data source in quarkus.pooled.durable.datasource.",
                    null);
        }
    }

    @Override
    void prepareConnection(Connection connection) throws SQLException {
        Sql.of("set session idle_transaction_timeout = " + IDLE_TIMEOUT_SECONDS).run(connection);
    }

    @Override
    List<Result> run(Connection connection, List<Sql> statements) throws SQLException {
        return runWith(limits(LOCK_TIMEOUT_SECONDS, STATEMENT_TIMEOUT_SECONDS), connection, statements);
    }

    @Override
    List<Result> runInTransaction(Connection connection, List<Sql> statements, boolean first, int lockWaitSeconds)
            throws SQLException {
        return runWith(limits(lockWaitSeconds, STATEMENT_TIMEOUT_SECONDS), connection, statements);
    }

    @Override
    List<Result> runForApplication(Connection connection, List<Sql> statements) throws SQLException {
        return runWith(SETTINGS, connection, statements);
    }

    @Override
    void migrate(Connection connection, List<Sql> statements) throws SQLException {
        runWith(limits(LOCK_TIMEOUT_SECONDS, 0), connection, statements);
    }

    private static String limits(int lockWaitSeconds, int statementSeconds) {
        return SETTINGS + ", lock_wait_timeout = " + lockWaitSeconds + ", innodb_lock_wait_timeout = " + lockWaitSeconds
                + ", max_statement_time = " + statementSeconds;
    }

    private static List<Result> runWith(String settings, Connection connection, List<Sql> statements)
            throws SQLException {
        return runEach(
                connection,
                statements.stream()
                        .map(statement -> Sql.of(settings + " for ?", statement))
                        .toList());
    }

    @Override
    Sql currentSchema() {
        return Sql.of("select database() as name, count(*) as found from information_schema.tables"
                + " where table_schema = database() and table_name = 'pooled_tasks'");
    }

    @Override
    String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    @Override
    String binaryType() {
        return "mediumblob";
    }

    /** It would else take two ids that differ in case for one. */
    @Override
    String tableOptions() {
        return " engine InnoDB character set utf8mb4 collate utf8mb4_bin";
    }

    @Override
    Failure classify(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case 1146 -> Failure.MISSING_TABLE;
            case 1054 -> Failure.MISSING_COLUMN;
            case 1044, 1142, 1143, 1227 -> Failure.DENIED;
            case 1050, 1060, 1061, 1062, 1205, 1213 -> Failure.CONTENTION;
            case 1290, 1792, 1836 -> Failure.READ_ONLY;
            default -> Failure.OTHER;
        };
    }

    /** {@code unix_timestamp} would go through the session's time zone, in which an hour of each year occurs twice. */
    @Override
    Sql now() {
        return Sql.of("timestampdiff(microsecond, '1970-01-01', utc_timestamp(6))");
    }

    @Override
    Sql tasksBy(String index) {
        return Sql.of("{schema}.pooled_tasks force index (" + index + ")");
    }

    @Override
    Sql updateUnlocked(List<RowVersion> rows, Sql assignments, Sql condition) {
        return Sql.of("update ? set ? where ?", joinedWithLocked(rows), assignments, condition);
    }

    @Override
    Sql deleteUnlocked(List<RowVersion> rows) {
        return Sql.of("delete {schema}.pooled_tasks from ?", joinedWithLocked(rows));
    }

    @Override
    Sql positionIn(List<String> ids) {
        return Sql.of("field(task_instance, ?)", Sql.list(ids.stream()));
    }

    @Override
    boolean changesSeePastSnapshot() {
        return true;
    }

    /** Only this form of the statement can be told its index. */
    @Override
    Sql delete(List<String> ids, Sql condition) {
        return Sql.of(
                "delete {schema}.pooled_tasks from ? where task_instance in (?) and ?",
                tasksBy("primary"),
                Sql.list(ids.stream()),
                condition);
    }

    /** A scan of the pool's wake-ups would wait for those that callers have yet to commit. */
    @Override
    Sql deleteWakeUps(String pool, List<Long> ids) {
        return Sql.of(
                "delete {schema}.pooled_wakeups from (select id as locked_id from {schema}.pooled_wakeups where pool = ? and id in (?)"
                        + " limit ? for update skip locked) locked"
                        + " straight_join {schema}.pooled_wakeups force index (primary) on pool = ? and id = locked_id",
                pool,
                Sql.list(ids.stream()),
                Sql.literal(ids.size()),
                pool);
    }

    private Sql joinedWithLocked(List<RowVersion> rows) {
        return Sql.of(
                "(?) locked straight_join ? on task_instance = locked_id", lockUnlocked(rows), tasksBy("primary"));
    }
}
