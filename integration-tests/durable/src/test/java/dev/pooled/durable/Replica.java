package dev.pooled.durable;

import dev.pooled.Pooled;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;

/** The application that {@link ReplicasTest} runs several times. It notes each run in the table {@code runs}. */
@Singleton
class Replica {

    @Inject
    DataSource database;

    private volatile boolean hasCompany;

    private static void note(Connection connection, int task) throws SQLException {
        connection
                .createStatement()
                .execute("insert into runs values (" + task + ", "
                        + ProcessHandle.current().pid() + ")");
    }

    /** No replica gets far until all have joined in. */
    @Pooled(value = "work", durable = true, id = "count")
    void count(int task) throws SQLException {
        try (Connection connection = database.getConnection()) {
            note(connection, task);
            while (!hasCompany) {
                var replicas = connection.createStatement().executeQuery("select count(distinct replica) from runs");
                hasCompany = replicas.next() && replicas.getInt(1) >= Integer.getInteger("replicas");
                LockSupport.parkNanos(hasCompany ? 0 : 100_000_000);
            }
        }
    }

    @Pooled(value = "work", durable = true, id = "hold")
    void hold(int task) throws SQLException, InterruptedException {
        try (Connection connection = database.getConnection()) {
            note(connection, task);
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException e) {
                note(connection, -1);
                throw e;
            }
        }
    }

    @Pooled(value = "work", durable = true, id = "halt", attempts = 2)
    void halt(int task) {
        Runtime.getRuntime().halt(1);
    }
}
