package dev.pooled.runtime.durable.sql;

import static java.util.Objects.requireNonNull;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.AgroalPoolInterceptor;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs statements on the tables, once their schema is known and they are up to date. */
public final class Database implements AutoCloseable {

    /** Runs statements on a connection that belongs to the application, and leaves that as it was. */
    @FunctionalInterface
    interface Session {
        List<Result> run(Sql statement) throws SQLException;
    }

    private final Dialect dialect;
    private final OwnConnections connections;

    /** Quoted. Null until the database has been set up. */
    private volatile @Nullable String schema;

    public Database(Dialect dialect, AgroalDataSource application, List<AgroalPoolInterceptor> interceptors) {
        this.dialect = dialect;
        this.connections = new OwnConnections(dialect, application, interceptors);
    }

    /**
     * Finds the schema, and creates or migrates the tables. The thread must have no request, whose tenant could choose the schema.
     *
     * @param configuredSchema null for that of a new connection
     * @throws SetupException if trying again cannot help
     */
    public void setUp(@Nullable String configuredSchema, boolean mayMigrate) throws InterruptedException {
        try {
            String found = dialect.quote(new SchemaFinder(dialect, connections).find(configuredSchema));
            connections.use(connection -> {
                dialect.prepare(connection, connections.url());
                return true;
            });
            new Migration(dialect, connections, found).run(mayMigrate);
            schema = found;
        } catch (SQLException e) {
            throw new DatabaseException("Could not reach the tables of durable tasks", e);
        }
    }

    public boolean isSetUp() {
        return schema != null;
    }

    Dialect dialect() {
        return dialect;
    }

    Result run(Sql statement) {
        return run(List.of(statement)).get(0);
    }

    /** Uses one of the extension's own connections. */
    List<Result> run(List<Sql> statements) {
        List<Sql> qualified = statements.stream().map(this::qualify).toList();
        try {
            return connections.use(connection -> dialect.run(connection, qualified));
        } catch (SQLException e) {
            throw new DatabaseException("Could not use the tables of durable tasks", e);
        }
    }

    Session sessionOn(Connection connection) {
        return statement -> qualify(statement).run(connection);
    }

    private Sql qualify(Sql statement) {
        return statement.inSchema(requireNonNull(schema));
    }

    @Override
    public void close() {
        connections.close();
    }
}
