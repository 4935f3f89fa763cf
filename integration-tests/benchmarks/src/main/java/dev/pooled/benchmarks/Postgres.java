package dev.pooled.benchmarks;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import javax.sql.DataSource;

/** The benchmarks' database. */
final class Postgres {

    private static final String URL = System.getProperty("test.db.url", "");

    private Postgres() {}

    static Connection connect() throws SQLException {
        return DriverManager.getConnection(URL);
    }

    static void run(String... statements) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** Connections for a peer, enough for all its threads, to an empty schema in which this SQL has been run. */
    static DataSource emptySchema(String sql) throws SQLException {
        run(
                "drop schema if exists benchmark_peer cascade; create schema benchmark_peer; set search_path to benchmark_peer;"
                        + "create table written (id uuid primary key);" + sql);
        HikariDataSource source = new HikariDataSource();
        source.setJdbcUrl(URL);
        source.setSchema("benchmark_peer");
        source.setMaximumPoolSize(DurableWork.THREADS + 5);
        return source;
    }

    static void writeRow(DataSource source) {
        try (Connection connection = source.getConnection();
                PreparedStatement insert =
                        connection.prepareStatement("insert into benchmark_peer.written values (?)")) {
            insert.setObject(1, UUID.randomUUID());
            insert.executeUpdate();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
