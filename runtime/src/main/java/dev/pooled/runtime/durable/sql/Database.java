package dev.pooled.runtime.durable.sql;

import static java.util.Objects.requireNonNull;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.AgroalPoolInterceptor;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Runs statements on the tables, once their schema is known and they are up to date. */
public final class Database implements AutoCloseable {

    /** Statements that have to commit together. */
    @FunctionalInterface
    interface Work<T> {
        T with(Session session) throws SQLException;
    }

    private final Dialect dialect;
    private final OwnConnections connections;

    /** Quoted. Null until the database has been set up. */
    private volatile @Nullable String schema;

    private volatile boolean open;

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

    /** Lets callers and claims use the tables. */
    public void open() {
        open = true;
    }

    public boolean isSetUp() {
        return open;
    }

    Dialect dialect() {
        return dialect;
    }

    Result run(Sql statement) {
        return run(List.of(statement)).get(0);
    }

    /** Uses one of the extension's own connections. The statements may commit one by one. */
    List<Result> run(List<Sql> statements) {
        return use(connection -> dialect.run(connection, qualify(statements)));
    }

    /** For a change that another replica may be making too, in which case that one's will do. */
    void runUnlessContended(Sql statement) {
        try {
            run(statement);
        } catch (DatabaseException e) {
            if (dialect.classify(e.getCause()) != Dialect.Failure.CONTENTION) {
                throw e;
            }
        }
    }

    List<Result> runAtomically(List<Sql> statements) {
        return statements.size() == 1 || dialect.runsAtomically()
                ? run(statements)
                : inTransaction(Dialect.LOCK_TIMEOUT_SECONDS, session -> session.run(statements));
    }

    /** For work whose later statements depend on the earlier ones. Except on H2, the database ends it if the replica freezes. */
    <T> T inTransaction(int lockWaitSeconds, Work<T> work) {
        AtomicBoolean begun = new AtomicBoolean();
        return use(connection -> transact(
                connection,
                same -> work.with(statements -> dialect.runInTransaction(
                        connection, qualify(statements), !begun.getAndSet(true), lockWaitSeconds))));
    }

    /** Leaves the connection's auto-commit as it was. */
    static <T> T transact(Connection connection, OwnConnections.Work<T> work) throws SQLException {
        boolean autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(false);
        T result;
        try {
            result = work.with(connection);
            connection.commit();
        } catch (Throwable failure) {
            try {
                connection.rollback();
                connection.setAutoCommit(autoCommit);
            } catch (SQLException broken) {
                failure.addSuppressed(broken);
            }
            throw failure;
        }
        connection.setAutoCommit(autoCommit);
        return result;
    }

    private <T> T use(OwnConnections.Work<T> work) {
        try {
            return connections.use(work);
        } catch (SQLException e) {
            throw new DatabaseException("Could not use the tables of durable tasks", e);
        }
    }

    /** For a connection that belongs to the application. It depends on none of its session's state, and leaves that as it was. */
    Session sessionOn(Connection connection) {
        return statements -> dialect.runForApplication(connection, qualify(statements));
    }

    private List<Sql> qualify(List<Sql> statements) {
        String quoted = requireNonNull(schema);
        return statements.stream().map(statement -> statement.inSchema(quoted)).toList();
    }

    @Override
    public void close() {
        connections.close();
    }
}
