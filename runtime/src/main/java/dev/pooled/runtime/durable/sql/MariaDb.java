package dev.pooled.runtime.durable.sql;

import io.agroal.api.configuration.AgroalConnectionFactoryConfiguration.TransactionIsolation;
import io.agroal.api.configuration.supplier.AgroalConnectionFactoryConfigurationSupplier;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;

/** MariaDB, where a statement locks every row and gap that it scans. So rows are locked only by their primary keys. */
final class MariaDb extends Dialect {

    private static final String LOCK_TIMEOUTS = "set statement lock_wait_timeout = " + LOCK_TIMEOUT_SECONDS
            + ", innodb_lock_wait_timeout = " + LOCK_TIMEOUT_SECONDS;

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
    List<Result> run(Connection connection, List<Sql> statements) throws SQLException {
        return runWithin(STATEMENT_TIMEOUT_SECONDS, connection, statements);
    }

    @Override
    void migrate(Connection connection, List<Sql> statements) throws SQLException {
        runWithin(0, connection, statements);
    }

    private List<Result> runWithin(int seconds, Connection connection, List<Sql> statements) throws SQLException {
        String limits = LOCK_TIMEOUTS + ", max_statement_time = " + seconds + " for ?";
        return super.run(
                connection,
                statements.stream().map(statement -> Sql.of(limits, statement)).toList());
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
            case 1050, 1060, 1061, 1205, 1213 -> Failure.CONTENTION;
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

    private Sql joinedWithLocked(List<RowVersion> rows) {
        return Sql.of(
                "(?) locked straight_join ? on task_instance = locked_id", lockUnlocked(rows), tasksBy("primary"));
    }
}
