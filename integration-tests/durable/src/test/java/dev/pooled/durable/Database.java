package dev.pooled.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.awaitility.Awaitility;

/** The test's own view of the database. */
record Database(String url) {

    static final String KIND = System.getProperty("test.db", "h2");
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("test.patience", 180));

    static final String SETTINGS = """
            quarkus.datasource.db-kind=%s
            quarkus.devservices.enabled=false
            quarkus.otel.exporter.otlp.enabled=false
            quarkus.http.host=127.0.0.1
            """.formatted(KIND);

    static Database inThisProcess() {
        return new Database(System.getProperty("test.db.url", "jdbc:h2:mem:durable;DB_CLOSE_DELAY=-1"));
    }

    static void eventually(Runnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE)
                .untilAsserted(assertion::run);
    }

    void execute(String sql) {
        try (Connection connection = DriverManager.getConnection(url)) {
            connection.createStatement().execute(sql);
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    long number(String query) {
        try (Connection connection = DriverManager.getConnection(url);
                ResultSet row = connection.createStatement().executeQuery(query)) {
            return row.next() ? row.getLong(1) : 0;
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    /** Adds whole rows from tab-separated lines, the first of which names the columns. */
    void load(List<String> lines) {
        List<String> columns = List.of(lines.get(0).split("\t"));
        String sql = "insert into pooled_tasks (" + String.join(", ", columns) + ") values (?"
                + ", ?".repeat(columns.size() - 1) + ")";
        try (Connection connection = DriverManager.getConnection(url);
                PreparedStatement insert = connection.prepareStatement(sql)) {
            for (String line : lines.subList(1, lines.size())) {
                String[] cells = line.split("\t");
                for (int i = 0; i < cells.length; i++) {
                    insert.setObject(i + 1, valueOf(columns.get(i), cells[i]));
                }
                insert.executeUpdate();
            }
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private static Object valueOf(String column, String cell) {
        return cell.equals("null")
                ? null
                : switch (column) {
                    case "task_instance", "task_name", "pool", "picked_by" -> cell;
                    case "task_data", "last_error" -> cell.getBytes(UTF_8);
                    case "picked" -> Boolean.valueOf(cell);
                    default -> Long.valueOf(cell);
                };
    }

    /** Adds rows that are due, as another build would have written them. */
    void store(String method, String pool, int format, List<String> calls) {
        try (Connection connection = DriverManager.getConnection(url);
                PreparedStatement insert = connection.prepareStatement(
                        "insert into pooled_tasks (task_instance, task_name, pool, format, task_data, execution_time, picked,"
                                + " consecutive_failures, version) values (?, ?, ?, ?, ?, 0, false, 0, 1)")) {
            connection.setAutoCommit(false);
            for (String call : calls) {
                insert.setString(1, UUID.randomUUID().toString());
                insert.setString(2, method);
                insert.setString(3, pool);
                insert.setInt(4, format);
                insert.setBytes(5, call.getBytes(UTF_8));
                insert.addBatch();
            }
            insert.executeBatch();
            connection.commit();
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }
}
