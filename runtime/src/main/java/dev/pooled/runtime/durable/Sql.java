package dev.pooled.runtime.durable;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** Runs statements, each on a connection that it borrows. */
record Sql(DataSource source) {

    /** A driver sends a longer batch in pieces, and a replica that froze between two would keep rows locked. */
    private static final int BATCH = 50;

    /** Reads the row that a result set is at. */
    @FunctionalInterface
    interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    @FunctionalInterface
    private interface Work<T> {
        T with(PreparedStatement statement) throws SQLException;
    }

    /** Returns whether any row was changed. */
    boolean update(String sql, Object... values) {
        return run(sql, statement -> bind(statement, List.of(values)).executeUpdate() > 0);
    }

    /** Returns how many rows each of the statements has changed. */
    int[] batch(String sql, List<List<Object>> rows) {
        int[] changed = new int[rows.size()];
        for (int from = 0; from < rows.size(); from += BATCH) {
            List<List<Object>> part = rows.subList(from, Math.min(from + BATCH, rows.size()));
            int[] counts = run(sql, statement -> {
                for (List<Object> values : part) {
                    bind(statement, values).addBatch();
                }
                return statement.executeBatch();
            });
            System.arraycopy(counts, 0, changed, from, counts.length);
        }
        return changed;
    }

    <T> List<T> query(String sql, Reader<T> reader, Object... values) {
        return run(sql, statement -> {
            try (ResultSet rows = bind(statement, List.of(values)).executeQuery()) {
                List<T> found = new ArrayList<>();
                while (rows.next()) {
                    found.add(reader.read(rows));
                }
                return found;
            }
        });
    }

    private static PreparedStatement bind(PreparedStatement statement, List<Object> values) throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            statement.setObject(i + 1, values.get(i));
        }
        return statement;
    }

    private <T> T run(String sql, Work<T> work) {
        try (Connection connection = source.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            return work.with(statement);
        } catch (SQLException e) {
            throw new IllegalStateException("Could not use the table of durable tasks: " + e.getMessage(), e);
        }
    }
}
