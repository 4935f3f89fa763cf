package dev.pooled.runtime.durable.sql;

import java.util.List;
import java.util.stream.Stream;

/** The statements that create the tables. Each does nothing if its work has been done. */
record Tables(Dialect dialect) {

    private static final String FIRST_COLUMNS = """
            task_instance varchar(36) primary key
            task_name varchar(255) not null
            pool varchar(255) not null
            format int not null
            task_data %1$s not null
            execution_time bigint not null
            picked boolean not null
            picked_by varchar(50)
            last_heartbeat bigint
            last_success bigint
            last_failure bigint
            last_error %1$s
            consecutive_failures int not null
            version bigint not null""";

    /** They may all be null, so that replicas of the first format can go on inserting. */
    private static final List<String> SECOND_COLUMNS = List.of(
            "key_hash varchar(32)",
            "duplicate_hash varchar(32)",
            "duplicates varchar(10)",
            "stage varchar(6)",
            "due_time bigint",
            "sequence_number bigint");

    Sql createTasks() {
        return create(
                "pooled_tasks",
                Stream.concat(FIRST_COLUMNS.formatted(dialect.binaryType()).lines(), SECOND_COLUMNS.stream())
                        .toArray(String[]::new));
    }

    Sql upgradeTasks() {
        return Sql.of("alter table {schema}.pooled_tasks" + dialect.addColumns(SECOND_COLUMNS));
    }

    List<Sql> createFirstIndexes() {
        return List.of(
                index("pooled_tasks_due", "(task_name, picked, execution_time)"),
                index("pooled_tasks_heartbeat", "(picked, last_heartbeat)"));
    }

    /** The table of replicas comes last, so that all the rest is there if it is. */
    List<Sql> createTheRest() {
        return List.of(
                index("pooled_tasks_key", "(key_hash, pool, stage, sequence_number)" + dialect.onlyKeyedRows()),
                index("pooled_tasks_duplicate", "(duplicate_hash, sequence_number)" + dialect.onlyKeyedRows()),
                Sql.of("create sequence if not exists {schema}.pooled_sequence"),
                create(
                        "pooled_wakeups",
                        "pool varchar(255) not null",
                        "id bigint not null",
                        "key_hash varchar(32) not null",
                        "duplicate_hash varchar(32)",
                        "primary key (pool, id)"),
                create(
                        "pooled_pools",
                        "pool varchar(255) not null",
                        "purpose varchar(4) not null",
                        "last_permit bigint not null",
                        "primary key (pool, purpose)"),
                create(
                        "pooled_methods",
                        "task_name varchar(255) not null",
                        "pool varchar(255) not null",
                        "last_seen bigint not null",
                        "primary key (task_name, pool)"),
                create(
                        "pooled_replicas",
                        "replica varchar(50) not null",
                        "heartbeat bigint not null",
                        "primary key (replica, heartbeat)"));
    }

    private Sql create(String table, String... columns) {
        return Sql.of("create table if not exists {schema}." + table + " (\n    " + String.join(",\n    ", columns)
                + "\n)" + dialect.tableOptions());
    }

    private static Sql index(String name, String columns) {
        return Sql.of("create index if not exists " + name + " on {schema}.pooled_tasks " + columns);
    }
}
