package dev.pooled.durable;

import static dev.pooled.durable.Database.PATIENCE;
import static dev.pooled.durable.Database.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.DurableTasks;
import dev.pooled.PoolLimits;
import dev.pooled.Pools;
import dev.pooled.StoredTask;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.test.QuarkusUnitTest;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import jakarta.enterprise.context.control.ActivateRequestContext;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.LogRecord;
import java.util.stream.IntStream;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Durable tasks beside transactions, locks and failures. The pool {@code books} has one thread. */
class SafetyTest {

    private static final int CONNECTIONS = 6;

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClasses(Books.class, Jobs.Tenant.class, Database.class)
                    .addAsResource(
                            new StringAsset(Database.SETTINGS + """
                            quarkus.hibernate-orm.schema-management.strategy=drop-and-create
                            quarkus.datasource.jdbc.max-size=%d
                            quarkus.log.category."com.arjuna".level=OFF
                            quarkus.pooled.monitor-interval=1h
                            quarkus.pooled.durable.poll-interval=100ms
                            quarkus.pooled.durable.recover-after=2s
                            quarkus.pooled.books.max-size=1
                            quarkus.pooled.books.retry.delay=1ms
                            quarkus.pooled.timed.run-timeout=500ms
                            quarkus.pooled.timed.retry.delay=1ms
                            """.formatted(CONNECTIONS)), "application.properties"))
            .overrideConfigKey(
                    "quarkus.datasource.jdbc.url", Database.inThisProcess().url());

    private final Database database = Database.inThisProcess();

    @Inject
    Books books;

    @Inject
    DurableTasks tasks;

    @Inject
    Pools pools;

    @Inject
    Event<Books.Placed> placed;

    @Inject
    TransactionSynchronizationRegistry transaction;

    @AfterEach
    void clear() {
        Books.Fragile.broken = false;
        pools.get("books").resume();
        database.execute("delete from pooled_tasks");
        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        database.execute("delete from Entry");
        books.seen.clear();
        books.gate.drainPermits();
    }

    private long entries() {
        return database.number("select count(*) from Entry");
    }

    private StoredTask awaitFailed(String pool) {
        eventually(() -> assertThat(tasks.count(pool, StoredTask.State.FAILED)).isOne());
        return tasks.list(pool, StoredTask.State.FAILED, 1).get(0);
    }

    private void awaitSeen(Object... values) {
        eventually(() -> assertThat(books.seen).containsExactly(values));
    }

    @Test
    void anotherCallersStageIsNotToldOfTheTaskThatRunsIt() {
        books.shared = pools.get("books").newIncompleteFuture();
        CompletableFuture<Boolean> told =
                books.shared.thenApply(one -> tasks.current().isPresent());

        books.completeShared();

        assertThat(told.join()).isFalse();
        eventually(() -> assertThat(books.seen).containsExactly("own stage: true"));
    }

    @Test
    void theRowGoesWithTheCommitOfTheTasksWrites() {
        books.book();

        awaitSeen(0L);
        assertThat(entries()).isOne();
    }

    @Test
    void aCheckedExceptionCommitsNothingAndEachAttemptHasTheSameId() throws IOException {
        books.failChecked();

        String id = awaitFailed("books").id();
        assertThat(books.seen).containsExactly(id, id, id);
        assertThat(entries()).isZero();
        assertThat(tasks.current()).isEmpty();
    }

    @Test
    void anAttemptThatCommitsOnPurposeHasStillFailed() throws IOException {
        books.failAndCommit();

        assertThat(awaitFailed("books").attempts()).isEqualTo(2);
        assertThat(entries()).isEqualTo(2);
    }

    @Test
    void aTaskWhoseWritesAreUndoneHasNotSucceeded() {
        books.swallow();

        assertThat(awaitFailed("books").lastError()).contains("marked for rollback");
    }

    @Test
    void abortOnSeesAFailureOfTheCommit() {
        books.duplicate();

        assertThat(awaitFailed("books").attempts()).isOne();
    }

    @Test
    void anAttemptThatHasTimedOutCommitsNothing() {
        books.outlastTimeout();
        books.outlastTimeoutInMemory();

        awaitSeen("interrupted", "interrupted", "interrupted");
        awaitFailed("timed");
        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        assertThat(entries()).isZero();
    }

    @Test
    void inMemoryAFailedAttemptCommitsNothingEither() throws IOException {
        assertThatThrownBy(books.failInMemory(false)::join).hasRootCauseMessage("in the body");
        assertThatThrownBy(books.failInMemory(true)::join).hasRootCauseMessage("in the stage");
        assertThatThrownBy(() -> books.failInUni().await().atMost(PATIENCE)).hasRootCauseMessage("in the Uni");

        assertThat(entries()).isZero();
    }

    @Test
    void aTaskWhoseClaimHasEndedCannotCommit() {
        books.hold();
        awaitSeen("holding");

        database.execute("update pooled_tasks set picked = false, picked_by = null, version = version + 1");
        books.gate.release(2);

        awaitSeen("holding", "holding");
        eventually(() ->
                assertThat(database.number("select count(*) from pooled_tasks")).isZero());
        assertThat(entries()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRunningTasksLockedRowDelaysNothingElseAndCostsNoAttempt(boolean transactional) throws SQLException {
        if (transactional) {
            books.hold();
        } else {
            books.holdOutsideTransaction();
        }
        awaitSeen("holding");
        try (Connection client = database.lock(
                List.of(tasks.list("books", StoredTask.State.RUNNING, 1).get(0).id()))) {
            books.gate.release(2);
            books.say("next");

            awaitSeen("holding", "next");
            client.rollback();
        }

        eventually(() ->
                assertThat(database.number("select count(*) from pooled_tasks")).isZero());
        assertThat(entries()).isEqualTo(transactional ? 1 : 0);
    }

    @Test
    void manyLockedRowsHideNoneBehindThem() throws SQLException {
        pools.get("books").pause();
        IntStream.range(0, 50).forEach(i -> books.say("locked"));
        List<String> ids = tasks.list("books", StoredTask.State.WAITING, 50).stream()
                .map(StoredTask::id)
                .toList();
        try (Connection client = database.lock(ids)) {
            books.say("behind");
            pools.get("books").resume();

            awaitSeen("behind");
            client.rollback();
        }

        eventually(() -> assertThat(books.seen).hasSize(51));
    }

    @Test
    void anErrorInReadingFailsTheAttemptAndIsRetried() {
        pools.get("books").pause();
        books.take(new Books.Fragile("text"));
        Books.Fragile.broken = true;
        pools.get("books").resume();

        StoredTask failed = awaitFailed("books");

        assertThat(failed.attempts()).isEqualTo(2);
        assertThat(failed.lastError()).contains("NoClassDefFoundError: Gone");
    }

    @Test
    void theDeadClaimOfAnUnknownMethodUsesAnAttemptAndALiveOneIsLeftAlone() {
        database.store("unknown", "books", 1, List.of("{}"));
        database.store("alive", "books", 1, List.of("{}"));
        database.execute("update pooled_tasks set picked = true, picked_by = 'other', last_heartbeat = case task_name"
                + " when 'alive' then 99999999999999999 else 1 end");

        eventually(() -> assertThat(tasks.list("books", StoredTask.State.WAITING, 2))
                .map(task -> task.method() + task.attempts())
                .containsExactly("unknown1"));
    }

    @Test
    void theFirstFailureAndTheFirstLastAttemptAreLoggedAndNoOthers() {
        List<LogRecord> lines = new CopyOnWriteArrayList<>();
        java.util.logging.Logger logger =
                java.util.logging.Logger.getLogger("dev.pooled.runtime.durable.claim.FailureLog");
        logger.setFilter(lines::add);

        IntStream.range(0, 30).forEach(i -> books.crash());

        eventually(
                () -> assertThat(tasks.count("books", StoredTask.State.FAILED)).isEqualTo(30));
        logger.setFilter(null);
        assertThat(lines).allMatch(line -> line.getThrown().getCause() instanceof NullPointerException);
        assertThat(lines)
                .map(LogRecord::getMessage)
                .satisfiesExactly(
                        first -> assertThat(first)
                                .matches(
                                        "Task [\\w-]{36} of .*#crash failed in attempt 1 of 2, and will be tried again"),
                        last -> assertThat(last).endsWith("attempt 2 of 2, and will not be tried again"));
        assertThat(tasks.list("books", StoredTask.State.FAILED, 1).get(0).lastError())
                .contains("outer\nCaused by: java.lang.NullPointerException", "Books.crash(Books.java:");
    }

    @Test
    @ActivateRequestContext
    void afterATimeoutAnObserverStoresItsCallAndTheTransactionsOwnCodeIsTold() {
        QuarkusTransaction.begin(QuarkusTransaction.beginOptions().timeout(1));
        placed.fire(new Books.Placed("order"));
        eventually(() -> assertThat(transaction.getTransactionStatus()).isEqualTo(Status.STATUS_ROLLEDBACK));

        assertThatThrownBy(() -> books.say("too late")).hasMessageContaining("has timed out");
        QuarkusTransaction.rollback();

        awaitSeen("undo order");
    }

    @Test
    void aCallOutsideARequestIsStoredThoughThePoolsInterceptorNeedsOne() {
        CompletableFuture.runAsync(() -> books.say("stored"), call -> new Thread(call, "outside").start())
                .join();

        awaitSeen("stored");
    }

    @Test
    void aPoolWithNoSizeLeavesHalfOfTheConnections() {
        IntStream.range(0, 10).forEach(i -> books.unsized());
        books.say("after");
        eventually(() -> assertThat(books.seen).contains("after").hasSize(CONNECTIONS / 2 + 1));

        assertThat(tasks.count("common", StoredTask.State.RUNNING)).isEqualTo(CONNECTIONS / 2);

        pools.get("common").resize(new PoolLimits(1, 8, 0));
        eventually(() ->
                assertThat(tasks.count("common", StoredTask.State.RUNNING)).isEqualTo(8));
        books.gate.release(10);
    }

    @Test
    @EnabledIfSystemProperty(named = "test.db", matches = "postgresql")
    void aTaskMayTakeOnARoleWithNoRightsOrBeReadOnly() {
        database.execute("drop role if exists tenant_role");
        database.execute("create role tenant_role");

        books.runFirst("set local role tenant_role", true);
        books.runFirst("set transaction read only", false);

        eventually(() ->
                assertThat(database.number("select count(*) from pooled_tasks")).isZero());
        assertThat(books.seen).containsExactlyInAnyOrder("tenant_role", "stored", "postgres");
    }

    @Test
    void aVertxDocumentComesBackEqual() {
        JsonObject json = new JsonObject()
                .put("a", new JsonObject().put("b", new JsonArray().add(1L).add(0.5)));

        books.document(json);

        awaitSeen(json);
    }

    @Test
    void lockedHeartbeatsStopNothing() throws SQLException {
        try (Connection client = database.lock(List.of())) {
            long locked = database.number("select max(heartbeat) from pooled_replicas");
            client.createStatement()
                    .execute("select * from pooled_replicas where heartbeat = " + locked + " for update");

            eventually(() -> assertThat(database.number("select max(heartbeat) from pooled_replicas"))
                    .isGreaterThan(locked + SECONDS.toMicros(2)));
        }
    }
}
