package dev.pooled.extensions;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.Outcome;
import dev.pooled.PoolExecutor;
import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.TaskFailed;
import dev.pooled.TaskRejectedException;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import jakarta.transaction.UserTransaction;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class TransactionsTest extends Harness {

    @Inject
    Bank bank;

    @Inject
    UserTransaction transaction;

    @Inject
    TransactionManager manager;

    @Inject
    EntityManager database;

    @Inject
    Event<Runnable> events;

    private final List<String> story = new CopyOnWriteArrayList<>();

    @BeforeEach
    void empty() {
        QuarkusTransaction.requiringNew()
                .run(() -> database.createQuery("delete from Account").executeUpdate());
    }

    @Test
    void runsOnTheDatabaseThatWasAskedFor() {
        String product = QuarkusTransaction.requiringNew()
                .call(() -> database.unwrap(org.hibernate.Session.class)
                        .doReturningWork(connection -> connection.getMetaData().getDatabaseProductName()));
        assertThat(product).isEqualToIgnoringCase(System.getProperty("test.db", "h2"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theCallerEndsItsTransactionWhileATaskRunsInAnother(boolean commit) throws Exception {
        CompletableFuture<Void> running = new CompletableFuture<>();
        CompletableFuture<Void> ended = new CompletableFuture<>();
        transaction.begin();
        bank.open("caller");
        CompletableFuture<Void> task = bank.inTransaction(() -> {
            story.add("sees " + bank.accounts());
            bank.open("task");
            running.complete(null);
            ended.join();
        });
        running.join();

        end(commit);
        ended.complete(null);
        task.join();

        assertThat(story).containsExactly("sees []");
        assertThat(bank.accounts()).isEqualTo(commit ? List.of("caller", "task") : List.of("task"));
    }

    @Test
    void aTaskThatFailsRollsBackItsOwnWorkOnly() throws Exception {
        holdUp("tight");
        transaction.begin();
        bank.open("caller");

        assertThat(bank.inTransaction(() -> {
                    bank.open("task");
                    throw new IllegalStateException();
                }))
                .isCompletedExceptionally();
        transaction.commit();

        assertThat(bank.accounts()).containsExactly("caller");
    }

    @Test
    void noStageTakesItsAttachersTransactionAlong() throws Exception {
        holdUp("one");
        transaction.begin();
        CompletableFuture<Boolean> sync = pools.get("one").runAsync(() -> {}).thenApply(done -> inTransaction());
        CompletableFuture<Boolean> async = sync.thenApplyAsync(done -> inTransaction());

        release();

        assertThat(List.of(sync.join(), async.join())).containsOnly(false);
        transaction.commit();
    }

    @Test
    void afterCommitTasksSeeTheRowAndKeepTheirOrderAndContext() throws Exception {
        transaction.begin();
        bank.open("caller");
        for (String call : List.of("first", "second")) {
            MDC.put("call", call);
            bank.afterCommit(() -> story.add(MDC.get("call") + bank.accounts()));
        }
        MDC.remove("call");
        assertThat(pools.awaitIdle(Duration.ZERO)).isFalse();
        assertThat(pools.get("one").stats().active()).isZero();

        transaction.commit();
        release();

        assertThat(story).containsExactly("first[caller]", "second[caller]");
    }

    @Test
    void afterCommitTasksNeverRunAfterARollback() throws Exception {
        long cancelled = pools.get("one").stats().count(Outcome.CANCELLED);
        transaction.begin();
        bank.afterCommit(() -> story.add("before it was doomed"));
        transaction.setRollbackOnly();
        bank.afterCommit(() -> story.add("after it was doomed"));
        transaction.rollback();

        QuarkusTransaction.begin(QuarkusTransaction.beginOptions().timeout(1));
        eventually(() -> assertThat(QuarkusTransaction.getStatus()).isEqualTo(Status.STATUS_ROLLEDBACK));
        bank.afterCommit(() -> story.add("after it timed out"));
        QuarkusTransaction.rollback();
        release();

        assertThat(story).isEmpty();
        assertThat(pools.get("one").stats().count(Outcome.CANCELLED)).isEqualTo(cancelled + 3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void afterCommitDispatchesAtOnceWithNoTransactionOrAFinishedOne(boolean commit) throws Exception {
        bank.afterCommit(() -> story.add("none"));
        transaction.begin();
        events.fire(() -> bank.afterCommit(() -> story.add("finished")));

        end(commit);
        release();

        assertThat(story).containsExactly("none", "finished");
    }

    @Test
    void aRefusalAfterTheCommitFiresTaskFailed() throws Exception {
        holdUp("strict");
        transaction.begin();
        bank.strictlyAfterCommit("argument");

        transaction.commit();

        assertThat(bank.failures).anySatisfy(event -> {
            assertThat(event.arguments()).containsExactly("argument");
            assertThat(event.failure()).isInstanceOf(TaskRejectedException.class);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void overflowWaitsUntilTheCallerHasLetGoOfItsRowLock(boolean commit) throws Exception {
        bank.open("shared");
        holdUp("tight");
        transaction.begin();
        bank.deposit(1);

        bank.overflowing(() -> {
            bank.deposit(10);
            story.add(thread());
        });
        assertThat(story).isEmpty();
        end(commit);

        assertThat(story).containsExactly(thread());
        assertThat(bank.balance()).isEqualTo(commit ? 11 : 10);
        assertThat(manager.getTransaction()).isNull();
    }

    @Test
    void blockingWaitsForTheTransactionToo() throws Exception {
        holdUp("blocking");
        transaction.begin();

        bank.blocking(() -> story.add(thread()));
        open();
        transaction.commit();
        release();

        assertThat(story).singleElement().asString().startsWith("blocking-task-worker-");
    }

    @Test
    void callsThatOverflowedStartAsSoonAsThereIsRoom() throws Exception {
        CountDownLatch ran = new CountDownLatch(200);
        holdUp("tight");
        transaction.begin();
        try {
            for (int i = 0; i < 200; i++) {
                bank.overflowing(ran::countDown);
            }
            open();

            assertThat(ran.await(30, SECONDS)).isTrue();
        } finally {
            transaction.commit();
        }
    }

    @Test
    void overflowInADoomedTransactionIsRejected() throws Exception {
        holdUp("tight");
        transaction.begin();
        transaction.setRollbackOnly();

        assertThatThrownBy(() -> bank.overflowing(() -> {}))
                .isInstanceOf(TaskRejectedException.class)
                .hasMessageContaining("rollback-only");
        transaction.rollback();
    }

    @Test
    void aTransactionThatATaskLeavesOpenIsRolledBackAndFailsIt() {
        Future<?> careless = pools.get("one").submit(() -> {
            transaction.begin();
            bank.open("uncommitted");
            return null;
        });

        assertThatThrownBy(careless::get).hasMessageContaining("left a transaction open");
        assertThat(pools.get("one")
                        .supplyAsync(() -> inTransaction() + " " + bank.accounts())
                        .join())
                .isEqualTo("false []");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noCallOvertakesOneOfItsKeyThatWaitsForTheCommit(boolean commit) throws Exception {
        List<String> ran = new CopyOnWriteArrayList<>();
        PoolExecutor keyed = pools.get("common").withKey("key");
        transaction.begin();

        bank.inOrderAfterCommit("key", () -> ran.add("after the commit"));
        keyed.execute(() -> ran.add("behind it"));
        assertThatThrownBy(() -> keyed.submit(() -> {})).isInstanceOf(IllegalStateException.class);
        pools.get("common").withKey("other").submit(() -> ran.add("other key")).get();
        end(commit);

        release();
        assertThat(ran)
                .isEqualTo(
                        commit
                                ? List.of("other key", "after the commit", "behind it")
                                : List.of("other key", "behind it"));
    }

    @Test
    void aTransactionCanCommitWithTheTasksScope() {
        pools.get("one")
                .runAsync(() -> {
                    QuarkusTransaction.begin(QuarkusTransaction.beginOptions().commitOnRequestScopeEnd());
                    bank.open("with the scope");
                })
                .join();

        assertThat(bank.accounts()).containsExactly("with the scope");
    }

    @Test
    void aTransactionThatATaskLeavesOpenEndsItsUni() {
        CompletableFuture<Void> unsubscribed = new CompletableFuture<>();
        Uni<Object> careless = bank.neverAnswering(QuarkusTransaction::begin, () -> unsubscribed.complete(null));

        assertThatThrownBy(() -> careless.await().indefinitely()).hasMessageContaining("left a transaction open");
        assertThat(unsubscribed).isDone();
    }

    private static boolean inTransaction() {
        return QuarkusTransaction.getStatus() != Status.STATUS_NO_TRANSACTION;
    }

    private void end(boolean commit) throws Exception {
        if (commit) {
            transaction.commit();
        } else {
            transaction.rollback();
        }
    }

    @Singleton
    static class Bank {

        final List<TaskFailed> failures = new CopyOnWriteArrayList<>();

        @Pooled(afterCommit = true)
        void inOrderAfterCommit(@PoolKey String key, Runnable body) {
            body.run();
        }

        @Inject
        EntityManager database;

        @Transactional
        void open(String id) {
            Account account = new Account();
            account.id = id;
            database.persist(account);
            database.flush();
        }

        @Transactional
        void deposit(int amount) {
            database.createQuery("update Account set balance = balance + :amount")
                    .setParameter("amount", amount)
                    .executeUpdate();
        }

        @Transactional
        int balance() {
            return database.createQuery("select balance from Account", Integer.class)
                    .getSingleResult();
        }

        @Transactional
        List<String> accounts() {
            return database.createQuery("select id from Account order by id", String.class)
                    .getResultList();
        }

        @Pooled("tight")
        @Transactional
        CompletableFuture<Void> inTransaction(Runnable body) {
            body.run();
            return completedFuture(null);
        }

        @Pooled("tight")
        void overflowing(Runnable body) {
            body.run();
        }

        @Pooled("one")
        Uni<Object> neverAnswering(Runnable body, Runnable onCancellation) {
            body.run();
            return Uni.createFrom().nothing().onCancellation().invoke(onCancellation);
        }

        @Pooled("blocking")
        void blocking(Runnable body) {
            body.run();
        }

        @Pooled(value = "one", afterCommit = true)
        void afterCommit(Runnable body) {
            body.run();
        }

        @Pooled(value = "strict", afterCommit = true)
        void strictlyAfterCommit(String argument) {}

        void whenFinished(@Observes(during = TransactionPhase.AFTER_COMPLETION) Runnable action) {
            action.run();
        }

        void onFailure(@Observes TaskFailed event) {
            failures.add(event);
        }
    }
}
