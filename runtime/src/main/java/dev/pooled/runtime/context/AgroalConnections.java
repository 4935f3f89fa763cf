package dev.pooled.runtime.context;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.transaction.TransactionAware;
import io.quarkus.arc.Arc;
import jakarta.enterprise.inject.Any;
import jakarta.inject.Singleton;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Agroal's connections in the current transaction. */
@Singleton
public class AgroalConnections implements SharedConnections {

    /** PostgreSQL's answer to any statement after one that has failed. */
    private static final String IN_FAILED_TRANSACTION = "25P02";

    /** MariaDB and MySQL roll the transaction back after this error, and begin another with the next statement. */
    private static final int DEADLOCK = 1213;

    @Override
    public boolean anyInUse() {
        return !inUse().isEmpty();
    }

    @Override
    public boolean anyAborted() {
        return inUse().keySet().stream().anyMatch(AgroalConnections::isAborted);
    }

    private static boolean isAborted(AgroalDataSource source) {
        try (Connection connection = source.getConnection();
                Statement statement = connection.createStatement()) {
            if (connection.getMetaData().getDatabaseProductName().matches("MariaDB|MySQL")) {
                ResultSet errors = statement.executeQuery("show errors");
                return errors.next() && errors.getInt("Code") == DEADLOCK;
            }
            statement.execute("select 1");
            return false;
        } catch (SQLException e) {
            return IN_FAILED_TRANSACTION.equals(e.getSQLState());
        }
    }

    /** A statement that races with the commit can begin a new transaction on the server, which the connection's next user would join. */
    @Override
    public void retire() {
        inUse().values().forEach(TransactionAware::setFlushOnly);
    }

    /** The data source's connection in the current transaction, if it has one. This enlists nothing. */
    public static @Nullable TransactionAware enlistedBy(AgroalDataSource source) throws SQLException {
        return source.getConfiguration()
                .connectionPoolConfiguration()
                .transactionIntegration()
                .getTransactionAware();
    }

    private static Map<AgroalDataSource, TransactionAware> inUse() {
        Map<AgroalDataSource, TransactionAware> connections = new HashMap<>();
        for (AgroalDataSource source : Arc.container()
                .select(AgroalDataSource.class, Any.Literal.INSTANCE)
                .listActive()) {
            try {
                TransactionAware connection = enlistedBy(source);
                if (connection != null) {
                    connections.put(source, connection);
                }
            } catch (SQLException timedOut) {
                // Only a thread that is in the transaction can find its connections.
            }
        }
        return connections;
    }
}
