package dev.pooled.durable;

import dev.pooled.Duplicates;
import dev.pooled.DurableTasks;
import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.RetryAfterException;
import dev.pooled.RunAt;
import dev.pooled.StoredTask;
import dev.pooled.TaskContextCarrier;
import dev.pooled.TaskPriority;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.Transactional;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;

/** Keyed durable methods that note their runs. One whose text begins with "hold" waits for the gate. */
@Singleton
class KeyedJobs {

    record Scoped(String tenant, long id) {}

    /** It differs from call to call, and must not keep duplicates apart. */
    @RequestScoped
    static class RequestId implements TaskContextCarrier {
        @Override
        public Map<String, String> capture() {
            return Map.of("id", UUID.randomUUID().toString());
        }

        @Override
        public void restore(Map<String, String> captured) {}

        @Override
        public boolean separatesCalls() {
            return false;
        }
    }

    final BlockingQueue<String> seen = new LinkedBlockingQueue<>();
    final Semaphore gate = new Semaphore(0);

    @Inject
    DurableTasks tasks;

    private void run(String text) {
        seen.add(text);
        if (text.startsWith("hold")) {
            gate.acquireUninterruptibly();
        }
        StoredTask task = tasks.current().orElseThrow();
        if (text.startsWith("flaky") && task.attempts() == 0) {
            throw new IllegalStateException(
                    "wrapped", new RetryAfterException(Duration.ofMillis(300), new SecurityException()));
        }
        if (text.startsWith("slow")) {
            throw new RetryAfterException(Duration.ofDays(30));
        }
        if (text.startsWith("bad") && task.lastError() == null) {
            throw new SecurityException(new RetryAfterException(Duration.ZERO));
        }
    }

    @Pooled(value = "wide", durable = true, id = "send")
    void send(@PoolKey String key, String text) {
        run(text);
    }

    @Pooled(value = "wide", durable = true, priority = TaskPriority.HIGH)
    @Transactional
    void sendUrgently(@PoolKey String key, String text) {
        run(text);
    }

    @Pooled(value = "wide", durable = true)
    void byInt(@PoolKey int key, String text) {
        run(text);
    }

    @Pooled(value = "wide", durable = true)
    void byLong(@PoolKey Long key, String text) {
        run(text);
    }

    @Pooled(value = "wide", durable = true)
    void byRecord(@PoolKey Scoped key, String text) {
        run(text);
    }

    @Pooled(value = "wide", durable = true, id = "first", duplicates = Duplicates.KEEP_FIRST)
    void keepFirst(@PoolKey String key, String text) {
        run(text);
    }

    @Pooled(value = "wide", durable = true, id = "last", duplicates = Duplicates.KEEP_LAST)
    void keepLast(@PoolKey String key, String text, @RunAt Duration after) {
        run(text);
    }

    @Pooled(value = "wide", durable = true, id = "keyless", duplicates = Duplicates.KEEP_LAST)
    void keyless(String text) {
        run(text);
    }

    @Pooled(value = "wide", durable = true, id = "plain")
    void plain(String text, @RunAt Duration after) {
        run(text);
    }

    @Pooled(value = "single", durable = true)
    void inTurn(@PoolKey String key, String text, @RunAt Duration after) {
        run(text);
    }

    @Pooled(value = "single", durable = true)
    void inTurnToo(@PoolKey String key, String text) {
        run(text);
    }

    @Pooled(value = "pairs", durable = true)
    void twoAtATime(@PoolKey String key, String text) {
        run(text);
    }

    @Pooled(value = "pairs", durable = true, duplicates = Duplicates.KEEP_LAST)
    void twoAtATimeMerged(@PoolKey String key, String text) {
        run(text);
    }

    @Pooled(value = "paced", durable = true)
    void paced() {
        seen.add(String.valueOf(System.nanoTime()));
    }

    @Pooled(value = "daily", durable = true)
    void daily(@PoolKey String key) {
        run(key);
    }

    @Pooled(value = "single", attempts = 2)
    CompletableFuture<Void> inMemory() {
        seen.add("in memory");
        throw new IllegalStateException(new RetryAfterException(Duration.ofMillis(1), new SecurityException()));
    }
}
