package dev.pooled.extensions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pooled;
import dev.pooled.UnfinishedTask;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.eclipse.microprofile.context.ManagedExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The transaction of an attempt that is cancelled or times out. */
@QuarkusTest
class GivenUpTransactionsTest extends Harness {

    @Inject
    Teller teller;

    @Inject
    EntityManager database;

    @Inject
    TransactionSynchronizationRegistry registry;

    @Inject
    ManagedExecutor managed;

    private final String owner = UUID.randomUUID().toString();
    private final AtomicInteger attempts = new AtomicInteger();

    private void insert(String suffix) {
        Account account = new Account();
        account.id = owner + suffix;
        database.persist(account);
        database.flush();
    }

    private long rows() {
        return QuarkusTransaction.requiringNew()
                .call(() -> database.createQuery("select count(*) from Account where id like ?1", Long.class)
                        .setParameter(1, owner + "%")
                        .getSingleResult());
    }

    private void afterCompletion(IntConsumer action) {
        registry.registerInterposedSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {}

            @Override
            public void afterCompletion(int status) {
                action.accept(status);
            }
        });
    }

    @Test
    void cancellingAUniUndoesItsWrites() {
        CompletableFuture<Integer> status = new CompletableFuture<>();
        CompletableFuture<Void> unsubscribed = new CompletableFuture<>();
        CompletableFuture<Object> call = teller.uni(() -> {
                    insert("");
                    afterCompletion(status::complete);
                    return Uni.createFrom().nothing().onCancellation().invoke(() -> unsubscribed.complete(null));
                })
                .subscribeAsCompletionStage();
        eventually(() -> assertThat(pools.get("one").unfinishedTasks(0).counts())
                .containsEntry(UnfinishedTask.State.AWAITING_STAGE, 1));

        call.cancel(true);

        assertThat(status.join()).isEqualTo(Status.STATUS_ROLLEDBACK);
        assertThat(unsubscribed).isDone();
        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        assertThat(rows()).isZero();
    }

    @Test
    void aStageThatTimesOutLeavesItsLocksToTheNextAttempt() {
        CompletableFuture<Integer> first = new CompletableFuture<>();

        CompletableFuture<Object> call = teller.retried(() -> {
            if (attempts.incrementAndGet() == 1) {
                afterCompletion(first::complete);
            }
            insert("");
            return attempts.get() == 1 ? new CompletableFuture<>() : CompletableFuture.completedFuture("done");
        });

        assertThat(call).succeedsWithin(PATIENCE.dividedBy(2)).isEqualTo("done");
        assertThat(first).isCompletedWithValue(Status.STATUS_ROLLEDBACK);
        assertThat(rows()).isOne();
    }

    @Test
    void anAttemptThatIsCommittingDoesNotTimeOut() {
        CompletableFuture<Object> call = teller.retried(() -> {
            insert("-" + attempts.incrementAndGet());
            afterCompletion(status -> outlastTheTimeout());
            return CompletableFuture.completedFuture("done");
        });

        assertThat(call.join()).isEqualTo("done");
        assertThat(rows()).isOne();
    }

    @Test
    void aRollbackUndoesTheWritesWhileAnotherThreadIsInTheTransaction() {
        CompletableFuture<Void> joined = new CompletableFuture<>();
        CompletableFuture<Void> over = new CompletableFuture<>();

        AtomicReference<Connection> used = new AtomicReference<>();

        CompletableFuture<Object> call = teller.once(() -> {
            insert("");
            database.runWithConnection((Connection wrapper) -> used.set(wrapper.unwrap(Connection.class)));
            managed.runAsync(() -> {
                joined.complete(null);
                over.join();
            });
            joined.join();
            throw new IllegalStateException("Gave up");
        });

        assertThat(call).failsWithin(PATIENCE).withThrowableThat().withMessageContaining("Gave up");
        over.complete(null);
        assertThat(rows()).isZero();
        eventually(() -> assertThat(isClosed(used.get())).isTrue());
    }

    @Test
    void aCommitFailsAndKeepsNothingIfAnotherThreadStays() {
        CompletableFuture<Void> over = new CompletableFuture<>();

        CompletableFuture<Object> call = insertBeside(over::join);

        assertThat(call).failsWithin(PATIENCE);
        over.complete(null);
        assertThat(rows()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCommitWaitsForAThreadThatIsLeaving(boolean interrupted) {
        CompletableFuture<Void> over = new CompletableFuture<>();

        CompletableFuture<Object> call = teller.once(() -> {
            CompletableFuture<Void> joined = new CompletableFuture<>();
            Thread task = Thread.currentThread();
            insert("");
            managed.runAsync(() -> {
                joined.complete(null);
                while (!over.isDone() && task.getState() != Thread.State.TIMED_WAITING) {
                    Thread.yield();
                }
            });
            joined.join();
            if (interrupted) {
                task.interrupt();
            }
            return CompletableFuture.completedFuture("done");
        });

        assertThat(call).succeedsWithin(PATIENCE);
        over.complete(null);
        assertThat(rows()).isOne();
    }

    private CompletableFuture<Object> insertBeside(Runnable otherThread) {
        return teller.once(() -> {
            CompletableFuture<Void> joined = new CompletableFuture<>();
            insert("-" + attempts.incrementAndGet());
            managed.runAsync(() -> {
                joined.complete(null);
                otherThread.run();
            });
            joined.join();
            return CompletableFuture.completedFuture("done");
        });
    }

    private static boolean isClosed(Connection connection) {
        try {
            return connection.isClosed();
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private void outlastTheTimeout() {
        teller.never().exceptionally(timeout -> null).join();
    }

    @Singleton
    static class Teller {

        @Pooled("one")
        @Transactional
        Uni<Object> uni(Supplier<Uni<Object>> body) {
            return body.get();
        }

        @Pooled(value = "timed", attempts = 10)
        @Transactional
        CompletableFuture<Object> retried(Supplier<CompletableFuture<Object>> body) {
            return body.get();
        }

        @Pooled("one")
        @Transactional
        CompletableFuture<Object> once(Supplier<CompletableFuture<Object>> body) {
            return body.get();
        }

        @Pooled("timed")
        CompletableFuture<Object> never() {
            return new CompletableFuture<>();
        }
    }
}
