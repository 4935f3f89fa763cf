package dev.pooled.runtime.durable.sql;

import java.time.Duration;

/** One replica's heartbeat. It has a row of its own, since a change to a task's row would conflict with the task's transaction. */
public final class ReplicaTable {

    /** How long the row of a replica that has crashed is kept. */
    private static final Duration RETENTION = Duration.ofDays(7);

    private final Database database;
    private final String replica;

    public ReplicaTable(Database database, String replica) {
        this.database = database;
        this.replica = replica;
    }

    public void beat() {
        Sql now = database.dialect().now();
        Sql update = Sql.of("update {schema}.pooled_replicas set heartbeat = ? where replica = ?", now, replica);
        if (database.run(update).count() == 0) {
            database.run(
                    Sql.of("insert into {schema}.pooled_replicas (replica, heartbeat) values (?, ?)", replica, now));
            database.run(Sql.of(
                    "delete from {schema}.pooled_replicas where heartbeat < ? - ?",
                    now,
                    Sql.literal(Micros.of(RETENTION))));
        }
    }

    public void leave() {
        database.run(Sql.of("delete from {schema}.pooled_replicas where replica = ?", replica));
    }
}
