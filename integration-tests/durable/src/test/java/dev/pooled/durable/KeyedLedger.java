package dev.pooled.durable;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.Duplicates;
import dev.pooled.DurableTasks;
import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.RetryAfterException;
import dev.pooled.RunAt;
import dev.pooled.StoredTask;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.context.control.ActivateRequestContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.Transactional;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import javax.sql.DataSource;

/**
 * Adds keys, duplicates, cancels and retries to the work of {@link Ledger}'s producers, each of which is a tenant. A task notes in
 * the table {@code steps} how many others it has seen there, so tasks that overlap or swap places show.
 */
@Singleton
class KeyedLedger {

    /** They differ only in case, in a trailing blank, or far from their start. */
    private static final List<String> KEYS = List.of("a", "A", "a ", "x".repeat(2_000) + "1", "x".repeat(2_000) + "2");

    /** A call whose number this divides fails for good once, and so gives up its place. */
    static final int FAILS_FOR_GOOD = 13;

    @Inject
    DataSource database;

    @Inject
    DurableTasks tasks;

    @Inject
    Jobs.Tenant tenant;

    private final Set<Long> failedOnce = ConcurrentHashMap.newKeySet();

    void start(@Observes StartupEvent event, Ledger ledger) {
        if (Boolean.getBoolean("keyed")) {
            ledger.alongside.add(this::produce);
        }
    }

    /** Not private, so that it gets its request. */
    @ActivateRequestContext
    void produce(long call) {
        Random random = new Random(call * 0x9E3779B97F4A7C15L);
        int key = random.nextInt(KEYS.size());
        String kind = List.of("deliver", "deliver", "change", "remind", "cancel", "", "", "")
                .get(random.nextInt(8));
        if (kind.isEmpty()) {
            return;
        }
        String line = "keyed " + Thread.currentThread().getName() + " " + kind + " " + key + " " + call;
        tenant.set(Thread.currentThread().getName());
        System.out.println(line + " false");
        try {
            if (kind.equals("change") || random.nextBoolean()) {
                QuarkusTransaction.requiringNew().run(() -> act(kind, key, call));
            } else {
                act(kind, key, call);
            }
            System.out.println(line + " true");
        } catch (RuntimeException unknownOutcome) {
            System.out.println("in doubt: " + unknownOutcome);
        }
    }

    private void act(String kind, int key, long call) {
        switch (kind) {
            case "deliver" -> deliver(KEYS.get(key), call);
            case "remind" -> remind(KEYS.get(key), call, Duration.ofHours(1));
            case "cancel" -> tasks.cancel("remind", KEYS.get(key));
            default -> {
                note("change " + key, call, 0);
                if (key % 2 == 0) {
                    indexFirst(key);
                } else {
                    indexLast(key);
                }
            }
        }
    }

    @Pooled(value = "keyed", durable = true, id = "deliver", abortOn = UnsupportedOperationException.class)
    @Transactional
    void deliver(@PoolKey String key, long call) {
        String line = "deliver " + KEYS.indexOf(key);
        note(line, call, count(line));
        if (call % FAILS_FOR_GOOD == 0 && tasks.current().orElseThrow().lastError() == null) {
            throw new UnsupportedOperationException("A planned last failure");
        }
        if (call % 5 == 0 && failedOnce.add(call)) {
            throw new RetryAfterException(Duration.ofMillis(30));
        }
    }

    /** Stands for support. It goes on until the retry has got through, since a replica may die before it is told. */
    void support(@Observes StartupEvent event) {
        Executors.newSingleThreadScheduledExecutor()
                .scheduleWithFixedDelay(
                        () -> CompletableFuture.runAsync(
                                () -> tasks.query()
                                        .method("deliver")
                                        .state(StoredTask.State.FAILED)
                                        .retry(),
                                Runnable::run),
                        1,
                        1,
                        SECONDS);
    }

    @Pooled(value = "keyed", durable = true, id = "remind", duplicates = Duplicates.KEEP_LAST)
    void remind(@PoolKey String key, long call, @RunAt Duration after) {}

    @Pooled(value = "keyed", durable = true, duplicates = Duplicates.KEEP_FIRST)
    @Transactional
    void indexFirst(@PoolKey int key) {
        note("index " + key, 0, count("change " + key));
    }

    @Pooled(value = "keyed", durable = true, duplicates = Duplicates.KEEP_LAST)
    @Transactional
    void indexLast(@PoolKey int key) {
        note("index " + key, 0, count("change " + key));
    }

    private long count(String line) {
        try (Connection connection = database.getConnection();
                Statement query = connection.createStatement();
                ResultSet row = query.executeQuery("select count(*) from steps where line = '" + line + "'")) {
            row.next();
            return row.getLong(1);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private void note(String line, long call, long seen) {
        try (Connection connection = database.getConnection();
                Statement insert = connection.createStatement()) {
            insert.executeUpdate("insert into steps values ('" + line + "', " + call + ", " + seen + ")");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
