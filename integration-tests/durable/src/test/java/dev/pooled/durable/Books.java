package dev.pooled.durable;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.pooled.DurableTasks;
import dev.pooled.Pooled;
import io.agroal.api.AgroalPoolInterceptor;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.JsonObject;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import java.io.IOException;
import java.sql.Connection;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.hibernate.exception.ConstraintViolationException;

/** Methods that write to the database, and then end in all manner of ways. */
@Singleton
class Books {

    @Entity(name = "Entry")
    static class Entry {
        @Id
        UUID id = UUID.randomUUID();

        @Column(unique = true)
        String label;
    }

    /** It can be read back only until the test says otherwise. */
    record Fragile(String text) {
        static volatile boolean broken;

        @JsonCreator
        static Fragile of(@JsonProperty("text") String text) {
            if (broken) {
                throw new NoClassDefFoundError("Gone");
            }
            return new Fragile(text);
        }
    }

    /** As for row-level security, it reads the request whenever a connection is borrowed. */
    @Singleton
    static class RowSecurity implements AgroalPoolInterceptor {
        @Inject
        Jobs.Tenant tenant;

        @Override
        public void onConnectionAcquire(Connection connection) {
            if (Thread.currentThread().getName().matches("pooled-.*|outside")) {
                tenant.get();
            }
        }
    }

    record Placed(String label) {}

    final BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
    volatile CompletableFuture<Object> shared;
    final Semaphore gate = new Semaphore(0);

    @Inject
    EntityManager entities;

    @Inject
    DurableTasks tasks;

    @Inject
    TransactionSynchronizationRegistry transaction;

    private void write(String label) {
        Entry entry = new Entry();
        entry.label = label;
        entities.persist(entry);
    }

    private void writeAny() {
        write(UUID.randomUUID().toString());
    }

    @Pooled(value = "books", durable = true, id = "say")
    void say(String text) {
        seen.add(text);
    }

    /** It never flushes, so Hibernate takes its connection only in the commit. */
    @Pooled(value = "books", durable = true)
    @Transactional
    void book() {
        writeAny();
        transaction.registerInterposedSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {}

            @Override
            public void afterCompletion(int status) {
                seen.add(Database.inThisProcess().number("select count(*) from pooled_tasks"));
            }
        });
    }

    @Pooled(value = "books", durable = true)
    void completeShared() {
        shared.thenRun(() -> seen.add("own stage: " + tasks.current().isPresent()));
        shared.complete(1);
    }

    @Pooled(value = "books", durable = true, attempts = 3)
    @Transactional
    void failChecked() throws IOException {
        writeAny();
        say("confirmed");
        seen.add(tasks.current().orElseThrow().id());
        throw new IOException("checked");
    }

    @Pooled(value = "books", durable = true, attempts = 2)
    @Transactional(dontRollbackOn = IOException.class)
    void failAndCommit() throws IOException {
        writeAny();
        throw new IOException("kept");
    }

    @Pooled(value = "books", durable = true, attempts = 2)
    @Transactional
    void swallow() {
        writeAny();
        transaction.setRollbackOnly();
    }

    @Pooled(value = "books", durable = true, abortOn = ConstraintViolationException.class)
    @Transactional
    void duplicate() {
        write("same");
        write("same");
    }

    @Pooled(value = "books", durable = true, attempts = 1)
    @Transactional
    void hold() {
        writeAny();
        seen.add("holding");
        gate.acquireUninterruptibly();
    }

    @Pooled(value = "books", durable = true, attempts = 1)
    void holdOutsideTransaction() {
        seen.add("holding");
        gate.acquireUninterruptibly();
    }

    @Pooled(value = "timed", durable = true, attempts = 1)
    @Transactional
    void outlastTimeout() {
        writeAny();
        awaitInterrupt();
    }

    @Pooled(value = "timed", attempts = 2)
    @Transactional
    void outlastTimeoutInMemory() {
        writeAny();
        awaitInterrupt();
    }

    private void awaitInterrupt() {
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException swallowed) {
            seen.add("interrupted");
        }
    }

    @Pooled(value = "books", attempts = 2)
    @Transactional
    CompletableFuture<Void> failInMemory(boolean inStage) throws IOException {
        writeAny();
        if (inStage) {
            return CompletableFuture.failedFuture(new IOException("in the stage"));
        }
        throw new IOException("in the body");
    }

    @Pooled(value = "books", attempts = 2)
    @Transactional
    Uni<Void> failInUni() {
        writeAny();
        return Uni.createFrom().failure(new IOException("in the Uni"));
    }

    @Pooled(value = "books", durable = true, attempts = 2)
    void crash() {
        throw new IllegalStateException("outer", new NullPointerException("line\nbreak"));
    }

    @Pooled(value = "books", durable = true, attempts = 2, abortOn = IllegalStateException.class)
    void take(Fragile fragile) {
        seen.add(fragile.text());
    }

    @Pooled(value = "common", durable = true)
    void unsized() {
        seen.add("unsized");
        gate.acquireUninterruptibly();
    }

    @Pooled(value = "books", durable = true, attempts = 1)
    @Transactional
    void runFirst(String sql, boolean store) {
        entities.createNativeQuery(sql).executeUpdate();
        if (store) {
            say("stored");
        }
        seen.add(entities.createNativeQuery("select concat(current_user, '')").getSingleResult());
    }

    @Pooled(value = "books", durable = true)
    void document(JsonObject json) {
        seen.add(json);
    }

    void compensate(@Observes(during = TransactionPhase.AFTER_FAILURE) Placed placed) {
        say("undo " + placed.label());
    }
}
