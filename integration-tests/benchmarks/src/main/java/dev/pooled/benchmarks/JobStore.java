package dev.pooled.benchmarks;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/** A running scheduler of stored tasks, each of which calls {@link DurableWork#run}. */
interface JobStore {

    /** Stores one task, in a transaction of its own. */
    void add() throws Exception;

    /** Connections for a peer, enough for all its threads, to an empty schema in which this SQL has been run. */
    static DataSource emptySchema(String sql) throws SQLException {
        HikariDataSource source = new HikariDataSource();
        source.setJdbcUrl(System.getProperty("test.db.url"));
        source.setSchema("benchmark_peer");
        source.setMaximumPoolSize(DurableWork.THREADS + 5);
        try (Connection connection = source.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("drop schema if exists benchmark_peer cascade; create schema benchmark_peer;" + sql);
        }
        return source;
    }
}
