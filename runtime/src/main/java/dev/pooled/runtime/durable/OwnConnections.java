package dev.pooled.runtime.durable;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.AgroalPoolInterceptor;
import io.agroal.api.cache.ConnectionCache;
import io.agroal.api.configuration.AgroalConnectionFactoryConfiguration.TransactionIsolation;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration.TransactionRequirement;
import io.agroal.api.configuration.supplier.AgroalConnectionFactoryConfigurationSupplier;
import io.agroal.api.configuration.supplier.AgroalConnectionPoolConfigurationSupplier;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.transaction.TransactionIntegration;
import io.quarkus.arc.Arc;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Named;
import java.lang.annotation.Annotation;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Two connections beside the application's, so that heartbeats go on while tasks hold all of those. */
final class OwnConnections {

    private static final int SIZE = 2;
    private static final Duration WAIT = Duration.ofSeconds(5);

    /** After a failover, a read could else wait for as long as TCP does. */
    private static final int NETWORK_TIMEOUT_MILLIS = 15_000;

    /** A connection that has been idle for this long may have outlived its server. */
    private static final Duration VALIDATE_AFTER = Duration.ofMillis(200);

    private OwnConnections() {}

    static AgroalDataSource like(Instance.Handle<AgroalDataSource> application) {
        AgroalConnectionPoolConfiguration theirs =
                application.get().getConfiguration().connectionPoolConfiguration();
        // Under a stricter isolation, a claim would lock the gaps that callers insert into.
        var connections = new AgroalConnectionFactoryConfigurationSupplier(theirs.connectionFactoryConfiguration())
                .jdbcUrl(Dialect.withRowCounts(
                        theirs.connectionFactoryConfiguration().jdbcUrl()))
                .autoCommit(true)
                .jdbcTransactionIsolation(TransactionIsolation.READ_COMMITTED);
        var pool = new AgroalConnectionPoolConfigurationSupplier(theirs)
                .connectionFactoryConfiguration(connections)
                .transactionIntegration(TransactionIntegration.none())
                .transactionRequirement(TransactionRequirement.OFF)
                .connectionCache(ConnectionCache.none())
                .initialSize(0)
                .minSize(0)
                .maxSize(SIZE)
                .acquisitionTimeout(WAIT)
                .idleValidationTimeout(VALIDATE_AFTER);
        // AgroalDataSource.from would need a service loader in a native image.
        AgroalDataSource own = new io.agroal.pool.DataSource(new AgroalDataSourceConfigurationSupplier()
                .connectionPoolConfiguration(pool)
                .get());
        own.setPoolInterceptors(interceptorsOf(application));
        return own;
    }

    /** They may choose the schema. The data source cannot be asked, because it throws if it has none. */
    private static List<AgroalPoolInterceptor> interceptorsOf(Instance.Handle<AgroalDataSource> application) {
        Annotation[] qualifiers = application.getBean().getQualifiers().stream()
                .filter(qualifier -> !(qualifier instanceof Named))
                .toArray(Annotation[]::new);
        return Stream.concat(
                        Arc.container().select(AgroalPoolInterceptor.class, qualifiers).stream(),
                        Stream.of(new Preparation()))
                .toList();
    }

    private static final class Preparation implements AgroalPoolInterceptor {

        @Override
        public void onConnectionCreate(Connection connection) {
            try {
                connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
                Dialect.prepare(connection);
            } catch (SQLException e) {
                throw new IllegalStateException("Could not prepare a connection for durable tasks", e);
            }
        }
    }
}
