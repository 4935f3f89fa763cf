package dev.pooled.runtime.durable;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** The databases that can hold tasks, with the SQL that creates the table in each. */
enum Dialect {
    POSTGRESQL("bytea"),
    MARIADB("mediumblob"),
    H2("varbinary");

    /** MariaDB ends a claim's transaction after this long, so that a replica which froze in one keeps no row locked. */
    private static final int CLAIM_TIMEOUT_SECONDS = 5;

    private final String bytes;

    Dialect(String bytes) {
        this.bytes = bytes;
    }

    static Dialect of(String product) {
        return switch (product) {
            case "PostgreSQL" -> POSTGRESQL;
            case "MariaDB" -> MARIADB;
            case "H2" -> H2;
            default ->
                throw new IllegalStateException("Durable tasks need PostgreSQL, MariaDB or H2, but the data source is "
                        + product + ". Name another one in quarkus.pooled.durable.datasource.");
        };
    }

    /** H2 sorts by an index only if all its columns are named, and MariaDB only if the constant ones are not. */
    String byDueTime() {
        return this == H2 ? " order by task_name, picked, execution_time" : " order by execution_time";
    }

    /** With bulk statements, MariaDB's driver does not tell which statements of a batch have changed a row. */
    static String withRowCounts(String url) {
        return url.startsWith("jdbc:mariadb:") ? url + (url.contains("?") ? "&" : "?") + "useBulkStmts=false" : url;
    }

    static void prepare(Connection connection) throws SQLException {
        if (connection.getMetaData().getDatabaseProductName().equals("MariaDB")) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("set session idle_transaction_timeout = " + CLAIM_TIMEOUT_SECONDS);
            }
        }
    }

    List<String> createTable() {
        String table = """
                create table pooled_tasks (
                    task_instance varchar(36) primary key,
                    task_name varchar(255) not null,
                    pool varchar(255) not null,
                    format int not null,
                    task_data %1$s not null,
                    execution_time bigint not null,
                    picked boolean not null,
                    picked_by varchar(50),
                    last_heartbeat bigint,
                    last_success bigint,
                    last_failure bigint,
                    last_error %1$s,
                    consecutive_failures int not null,
                    version bigint not null
                )""".formatted(bytes);
        return List.of(
                // MariaDB would else take two ids that differ in case for one.
                this == MARIADB ? table + " character set utf8mb4 collate utf8mb4_bin" : table,
                "create index pooled_tasks_due on pooled_tasks (task_name, picked, execution_time)",
                "create index pooled_tasks_heartbeat on pooled_tasks (picked, last_heartbeat)");
    }
}
