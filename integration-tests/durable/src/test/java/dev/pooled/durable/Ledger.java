package dev.pooled.durable;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.pooled.Pooled;
import io.quarkus.dev.appstate.ApplicationStateNotification;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.Transactional;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Scanner;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import javax.sql.DataSource;

/**
 * The application of {@link HistoryTest}. Its producers print what they learn of each call, and its tasks write to the table
 * {@code effects}, which has no key that would hide a repeat. It uses only what the first format's release had.
 */
@Singleton
class Ledger {

    private static final int PRODUCERS = 2;
    private static final int MAX_CALLS = 100_000;

    @Inject
    DataSource database;

    private final Set<Long> failedOnce = ConcurrentHashMap.newKeySet();
    private final Semaphore unfinished = new Semaphore(Integer.getInteger("backlog", 40));
    private volatile boolean producing = true;

    /** Further work for each producer, by the number of its current call. */
    final List<LongConsumer> alongside = new CopyOnWriteArrayList<>();

    /** Producers stop at the first line of input. Each replica has a range of numbers for its calls. */
    void start(@Observes StartupEvent event) {
        long first = Long.getLong("replica") * MAX_CALLS;
        AtomicLong next = new AtomicLong(first);
        List<CompletableFuture<Void>> producers = new ArrayList<>();
        for (int i = 0; i < PRODUCERS; i++) {
            Random random = new Random(first + i);
            Runnable producer = () -> {
                ApplicationStateNotification.waitForApplicationStart();
                for (long call; producing && (call = next.getAndIncrement()) < first + MAX_CALLS; ) {
                    System.out.println("history " + call + " " + produce(call, random.nextInt(10)));
                    for (LongConsumer more : alongside) {
                        more.accept(call);
                    }
                    awaitRoom();
                }
            };
            producers.add(CompletableFuture.runAsync(
                    producer, work -> new Thread(work, "producer-" + (first + producers.size())).start()));
        }
        new Thread(() -> {
                    new Scanner(System.in, UTF_8).nextLine();
                    producing = false;
                    producers.forEach(CompletableFuture::join);
                    System.out.println("producers have stopped");
                })
                .start();
    }

    /** Keeps the queue short, which is when transactions conflict most, without ever stopping for good. */
    private void awaitRoom() {
        try {
            unfinished.tryAcquire(50, MILLISECONDS);
        } catch (InterruptedException e) {
            producing = false;
        }
    }

    private String produce(long call, int choice) {
        try {
            if (choice == 0) {
                book(call);
                return "STORED";
            }
            QuarkusTransaction.requiringNew().run(() -> {
                write(call, "call");
                book(call);
                if (choice == 1) {
                    QuarkusTransaction.setRollbackOnly();
                }
            });
            return choice == 1 ? "ROLLED_BACK" : "COMMITTED";
        } catch (RuntimeException e) {
            return (choice == 0 ? "MAYBE_STORED " : choice == 1 ? "ROLLED_BACK " : "MAYBE_COMMITTED ") + e;
        }
    }

    private void write(long call, String effect) {
        try (Connection connection = database.getConnection();
                PreparedStatement insert = connection.prepareStatement("insert into effects values (?, ?, ?)")) {
            insert.setLong(1, call);
            insert.setString(2, effect);
            insert.setInt(3, Integer.getInteger("replica"));
            insert.executeUpdate();
            if (Boolean.getBoolean("serializable")
                    && connection.getTransactionIsolation() != Connection.TRANSACTION_SERIALIZABLE) {
                System.out.println("the isolation has changed");
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Pooled(value = "work", durable = true, id = "book")
    @Transactional
    void book(long call) {
        write(call, "book");
        confirm(call);
        announce(call);
        if (call % 10 == 0 && failedOnce.add(call)) {
            throw new IllegalStateException("A planned failure, after all its writes");
        }
        unfinished.release();
    }

    @Pooled(value = "work", durable = true, id = "confirm")
    @Transactional
    void confirm(long call) {
        write(call, "confirm");
    }

    /** With no transaction of its own, this one may be repeated. */
    @Pooled(value = "work", durable = true, id = "announce")
    void announce(long call) {
        write(call, "announce");
    }
}
