package dev.pooled.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.RunAt;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.Transactional;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;

/** The application that is run as several processes. It notes each run in the table {@code runs}, and obeys its input. */
@Singleton
class Replica {

    @Inject
    DataSource database;

    @Inject
    Event<Integer> events;

    private volatile boolean hasCompany;

    /** Each line is a command and a number. */
    void obey(@Observes StartupEvent event) {
        Metrics.addRegistry(new SimpleMeterRegistry());
        Thread reader = new Thread(() -> new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .forEach(line -> {
                    try {
                        obey(line.split(" ")[0], Integer.parseInt(line.split(" ")[1]));
                        System.out.println(line + " returned");
                    } catch (Exception e) {
                        System.out.println(line + " threw " + e);
                    }
                }));
        reader.setDaemon(true);
        reader.start();
    }

    private void obey(String command, int number) throws SQLException {
        switch (command) {
            case "note" -> noteNow(number);
            case "later" -> noteLater(number, Duration.ofSeconds(number));
            case "inLine" -> inLine(1, number);
            case "inMemory" -> inMemory();
            default -> Metrics.globalRegistry.get("pooled.stored").gauges().forEach(gauge -> gauge.value());
        }
    }

    @Pooled("work")
    void inMemory() {
        System.out.println("ran in memory");
    }

    @Pooled(value = "work", durable = true, id = "later")
    void noteLater(int task, @RunAt Duration delay) throws SQLException {
        noteNow(task);
    }

    @Pooled(value = "work", durable = true, id = "note")
    void noteNow(int task) throws SQLException {
        try (Connection connection = database.getConnection()) {
            note(connection, task);
        }
    }

    /** It notes how many of its key have their turn. */
    @Pooled(value = "work", durable = true, id = "inLine")
    void inLine(@PoolKey int key, int task) throws SQLException {
        try (Connection connection = database.getConnection();
                ResultSet heads = connection
                        .createStatement()
                        .executeQuery("select count(*) from pooled_tasks where stage = 'head'")) {
            System.out.println("in line " + task + " of " + (heads.next() ? heads.getInt(1) : 0));
        }
    }

    /** The process ends between the commit and all that the extension might do after it. */
    @Pooled(value = "work", durable = true, id = "commitAndHalt")
    @Transactional
    void commitAndHalt(int task) throws SQLException {
        try (Connection connection = database.getConnection()) {
            note(connection, task);
        }
        events.fire(task);
    }

    void halt(@Observes(during = TransactionPhase.AFTER_SUCCESS) Integer task) {
        Runtime.getRuntime().halt(1);
    }

    @Pooled(value = "work", durable = true, id = "ignoreInterrupt")
    void ignoreInterrupt() {
        System.out.println("ignoring interrupts");
        new Semaphore(0).acquireUninterruptibly();
    }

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
