package dev.pooled.runtime.durable;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Makes sure at start-up that the table is there. */
final class Schema {

    private static final Logger LOG = Logger.getLogger(Schema.class);

    private Schema() {}

    static Dialect ensure(DataSource source, boolean mayCreate) {
        try (Connection connection = source.getConnection()) {
            Dialect dialect = Dialect.of(connection.getMetaData().getDatabaseProductName());
            if (dialect == Dialect.H2) {
                writeCommitsAtOnce(connection);
            }
            SQLException missing = probe(connection);
            if (missing != null && mayCreate) {
                missing = create(connection, dialect);
            }
            if (missing != null) {
                throw new IllegalStateException(
                        "The table of durable tasks is missing, and "
                                + (mayCreate ? "could not be created" : "quarkus.pooled.durable.create-tables is false")
                                + ". Run this SQL:\n" + String.join(";\n", dialect.createTable()) + ";",
                        missing);
            }
            return dialect;
        } catch (SQLException e) {
            throw new IllegalStateException("Could not reach the database of durable tasks", e);
        }
    }

    /** By default H2 keeps a commit in memory for half a second, and would lose a stored call to {@code kill -9}. */
    private static void writeCommitsAtOnce(Connection connection) {
        try (Statement statement = connection.createStatement()) {
            statement.execute("set write_delay 0");
        } catch (SQLException e) {
            LOG.warn("H2 may lose the last durable tasks in a crash. Have its administrator run SET WRITE_DELAY 0.", e);
        }
    }

    /** Returns what keeps the table from being read, if anything. */
    private static @Nullable SQLException probe(Connection connection) {
        try (Statement statement = connection.createStatement()) {
            statement.execute("select format from pooled_tasks where 1 = 0");
            return null;
        } catch (SQLException e) {
            return e;
        }
    }

    private static @Nullable SQLException create(Connection connection, Dialect dialect) throws SQLException {
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            for (String sql : dialect.createTable()) {
                statement.execute(sql);
            }
            connection.commit();
            return null;
        } catch (SQLException e) {
            connection.rollback();
            // Another replica may have been first.
            return probe(connection) == null ? null : e;
        } finally {
            connection.setAutoCommit(true);
        }
    }
}
