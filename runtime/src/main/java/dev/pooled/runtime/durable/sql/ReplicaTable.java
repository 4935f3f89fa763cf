package dev.pooled.runtime.durable.sql;

import java.time.Duration;

/**
 * One replica's heartbeat. It is kept apart from the tasks, since a change to a task's row would conflict with the task's
 * transaction. Each beat is a new row, so that no lock can hold it up.
 */
public final class ReplicaTable {

    /** How long the last beat of a replica that has crashed is kept. */
    private static final Duration RETENTION = Duration.ofDays(1);

    private final Database database;
    private final String replica;

    public ReplicaTable(Database database, String replica) {
        this.database = database;
        this.replica = replica;
    }

    public void beat() {
        database.run(Sql.of(
                "insert into {schema}.pooled_replicas (replica, heartbeat) values (?, ?)",
                replica,
                database.dialect().now()));
    }

    /** Deletes this replica's beats that are older than this, and those of replicas that are long gone. */
    public void forgetBeatsOlderThan(Duration age) {
        Sql now = database.dialect().now();
        database.run(Sql.of(
                "delete from {schema}.pooled_replicas where heartbeat < ? - case when replica = ? then ? else ? end",
                now,
                replica,
                Sql.literal(Micros.of(age)),
                Sql.literal(Math.max(Micros.of(RETENTION), Micros.of(age)))));
    }

    public void leave() {
        database.run(Sql.of("delete from {schema}.pooled_replicas where replica = ?", replica));
    }
}
