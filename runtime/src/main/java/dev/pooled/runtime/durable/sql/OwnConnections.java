package dev.pooled.runtime.durable.sql;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.AgroalPoolInterceptor;
import io.agroal.api.cache.ConnectionCache;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration.TransactionRequirement;
import io.agroal.api.configuration.supplier.AgroalConnectionFactoryConfigurationSupplier;
import io.agroal.api.configuration.supplier.AgroalConnectionPoolConfigurationSupplier;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.transaction.TransactionIntegration;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.jboss.logging.Logger;

/**
 * Connections beside the application's, so that claims and heartbeats go on while tasks hold all of those. Each is prepared as
 * one that the application gets outside any request.
 */
final class OwnConnections implements AutoCloseable {

    private static final Logger LOG = Logger.getLogger(OwnConnections.class);

    /** One each for claims, heartbeats and meters, and three for the application's queries. They are opened only when needed at once. */
    private static final int SIZE = 6;

    private static final Duration WAIT = Duration.ofSeconds(5);

    /** A connection that has been idle for this long may have outlived its server. */
    private static final Duration VALIDATE_AFTER = Duration.ofMillis(200);

    /** Work on a borrowed connection. */
    @FunctionalInterface
    interface Work<T> {
        T with(Connection connection) throws SQLException;
    }

    private final Dialect dialect;
    private final AgroalConnectionPoolConfiguration applications;
    private final List<AgroalPoolInterceptor> interceptors;
    private final AgroalDataSource pool;

    OwnConnections(Dialect dialect, AgroalDataSource application, List<AgroalPoolInterceptor> interceptors) {
        this.dialect = dialect;
        this.applications = application.getConfiguration().connectionPoolConfiguration();
        this.interceptors = interceptors.stream()
                .sorted(AgroalPoolInterceptor.DEFAULT_COMPARATOR)
                .toList();
        this.pool = newPool(connection -> {
            prepareAsNew(connection);
            prepareAsBorrowed(connection);
            // The application's SQL may have turned this off.
            connection.setAutoCommit(true);
            dialect.prepareConnection(connection);
        });
    }

    String url() {
        return applications.connectionFactoryConfiguration().jdbcUrl();
    }

    <T> T use(Work<T> work) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            return work.with(connection);
        } catch (SQLException e) {
            if (dialect.classify(e) == Dialect.Failure.READ_ONLY) {
                // After a switchover the old primary still answers, and only a new connection finds the new one.
                pool.flush(AgroalDataSource.FlushMode.GRACEFUL);
            }
            throw e;
        }
    }

    /** Opens a connection for this work alone, which none of the application's SQL or interceptors has prepared. */
    <T> T useUnprepared(Work<T> work) throws SQLException {
        try (AgroalDataSource single = newPool(connection -> {});
                Connection connection = single.getConnection()) {
            return work.with(connection);
        }
    }

    /** Does what the application does to each new connection, such as to choose a schema or a role. */
    void prepareAsNew(Connection connection) throws SQLException {
        String sql = applications.connectionFactoryConfiguration().initialSql();
        if (sql != null && !sql.isEmpty()) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
        interceptors.forEach(interceptor -> interceptor.onConnectionCreate(connection));
    }

    /** Returns false if an interceptor has failed, as one does that needs a request. */
    boolean prepareAsBorrowed(Connection connection) {
        boolean prepared = true;
        for (AgroalPoolInterceptor interceptor : interceptors) {
            try {
                interceptor.onConnectionAcquire(connection);
            } catch (RuntimeException e) {
                LOG.debugf(
                        e,
                        "Durable tasks do without the interceptor %s",
                        interceptor.getClass().getName());
                prepared = false;
            }
        }
        return prepared;
    }

    @FunctionalInterface
    private interface Preparation {
        void prepare(Connection connection) throws SQLException;
    }

    private AgroalDataSource newPool(Preparation preparation) {
        var connections = new AgroalConnectionFactoryConfigurationSupplier(
                        applications.connectionFactoryConfiguration())
                .initialSql("")
                .autoCommit(true);
        dialect.configure(connections);
        var settings = new AgroalConnectionPoolConfigurationSupplier(applications)
                .connectionFactoryConfiguration(connections)
                .transactionIntegration(TransactionIntegration.none())
                .transactionRequirement(TransactionRequirement.OFF)
                .connectionCache(ConnectionCache.none())
                .flushOnClose(false)
                .initialSize(0)
                .minSize(0)
                .maxSize(SIZE)
                .acquisitionTimeout(WAIT)
                .idleValidationTimeout(VALIDATE_AFTER);
        // AgroalDataSource.from would need a service loader in a native image.
        AgroalDataSource made = new io.agroal.pool.DataSource(new AgroalDataSourceConfigurationSupplier()
                .connectionPoolConfiguration(settings)
                .get());
        made.setPoolInterceptors(List.of(new AgroalPoolInterceptor() {
            @Override
            public void onConnectionCreate(Connection connection) {
                try {
                    limitWaits(connection, true);
                    preparation.prepare(connection);
                } catch (SQLException e) {
                    throw new DatabaseException("Could not prepare a connection for durable tasks", e);
                }
            }
        }));
        return made;
    }

    static void limitWaits(Connection connection, boolean limited) throws SQLException {
        connection.setNetworkTimeout(
                Runnable::run, limited ? (int) SECONDS.toMillis(Dialect.NETWORK_TIMEOUT_SECONDS) : 0);
    }

    @Override
    public void close() {
        pool.close();
    }
}
