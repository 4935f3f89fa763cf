package dev.pooled.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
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
            quarkus.http.test-port=0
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
        String first = rows(query).stream().findFirst().map(row -> row.get(0)).orElse("0");
        return Long.parseLong(first);
    }

    List<List<String>> rows(String query) {
        try (Connection connection = DriverManager.getConnection(url);
                ResultSet found = connection.createStatement().executeQuery(query)) {
            List<List<String>> rows = new ArrayList<>();
            while (found.next()) {
                List<String> row = new ArrayList<>();
                for (int i = 1; i <= found.getMetaData().getColumnCount(); i++) {
                    row.add(
                            found.getMetaData().getColumnName(i).matches("(?i)task_data|last_error")
                                            && found.getBytes(i) != null
                                    ? new String(found.getBytes(i), UTF_8)
                                    : found.getString(i));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    void dropTables() {
        Stream.of("tasks", "wakeups", "pools", "methods", "replicas")
                .forEach(table -> execute("drop table if exists pooled_" + table));
        execute("drop sequence if exists pooled_sequence");
    }

    /** The table as the release of format 1 made it. */
    void createFirstFormat() {
        String bytes = Map.of("postgresql", "bytea", "mariadb", "mediumblob", "h2", "varbinary")
                .get(KIND);
        execute("""
                create table pooled_tasks (task_instance varchar(36) primary key, task_name varchar(255) not null,
                    pool varchar(255) not null, format int not null, task_data %1$s not null, execution_time bigint not null,
                    picked boolean not null, picked_by varchar(50), last_heartbeat bigint, last_success bigint,
                    last_failure bigint, last_error %1$s, consecutive_failures int not null, version bigint not null)
                """.formatted(bytes) + (KIND.equals("mariadb") ? " character set utf8mb4 collate utf8mb4_bin" : ""));
        execute("create index pooled_tasks_due on pooled_tasks (task_name, picked, execution_time)");
        execute("create index pooled_tasks_heartbeat on pooled_tasks (picked, last_heartbeat)");
    }

    /** Locks the rows of some tasks, as an SQL client with an open transaction does. */
    Connection lock(List<String> ids) throws SQLException {
        Connection client = DriverManager.getConnection(url);
        client.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        client.setAutoCommit(false);
        for (String id : ids) {
            client.createStatement()
                    .execute("select * from pooled_tasks where task_instance = '" + id + "' for update");
        }
        return client;
    }

    /** The files hold what the first release of each format wrote. They never change. */
    static List<String> linesOf(String fixture) throws IOException {
        try (var file = Thread.currentThread().getContextClassLoader().getResourceAsStream(fixture)) {
            return new String(file.readAllBytes(), UTF_8).lines().toList();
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
                    case "task_instance",
                            "task_name",
                            "pool",
                            "picked_by",
                            "key_hash",
                            "duplicate_hash",
                            "duplicates",
                            "stage" -> cell;
                    case "task_data", "last_error" -> cell.getBytes(UTF_8);
                    case "picked" -> Boolean.valueOf(cell);
                    default -> Long.valueOf(cell);
                };
    }

    /** Adds rows that are due, as another build would have written them. */
    void store(String method, String pool, int format, List<String> calls) {
        try (Connection connection = DriverManager.getConnection(url)) {
            connection.setAutoCommit(false);
            store(connection, method, pool, format, calls);
            connection.commit();
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    static void store(Connection connection, String method, String pool, int format, List<String> calls)
            throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement(
                "insert into pooled_tasks (task_instance, task_name, pool, format, task_data, execution_time, picked,"
                        + " consecutive_failures, version) values (?, ?, ?, ?, ?, 0, false, 0, 1)")) {
            for (String call : calls) {
                insert.setString(1, UUID.randomUUID().toString());
                insert.setString(2, method);
                insert.setString(3, pool);
                insert.setInt(4, format);
                insert.setBytes(5, call.getBytes(UTF_8));
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }
}
