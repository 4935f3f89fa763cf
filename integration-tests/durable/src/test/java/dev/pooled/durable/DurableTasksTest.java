package dev.pooled.durable;

import static dev.pooled.StoredTask.State.FAILED;
import static dev.pooled.StoredTask.State.RUNNING;
import static dev.pooled.StoredTask.State.WAITING;
import static dev.pooled.durable.Database.PATIENCE;
import static dev.pooled.durable.Database.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.DurableTasks;
import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.PoolName;
import dev.pooled.PoolStats;
import dev.pooled.Pools;
import dev.pooled.RecentFailure;
import dev.pooled.StoredTask;
import dev.pooled.TaskFailed;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.runtime.BlockingOperationNotAllowedException;
import io.quarkus.security.credential.TokenCredential;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.security.runtime.QuarkusPrincipal;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.quarkus.test.QuarkusUnitTest;
import io.vertx.core.Vertx;
import jakarta.enterprise.context.control.ActivateRequestContext;
import jakarta.inject.Inject;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.logging.LogRecord;
import java.util.stream.IntStream;
import org.jboss.logmanager.MDC;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** With an hour between polls, nothing here can depend on polling. */
class DurableTasksTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClasses(Jobs.class, Database.class)
                    .addAsResource("format-1.tsv")
                    .addAsResource("format-1-rows.tsv")
                    .addAsResource(new StringAsset(Database.SETTINGS + """
                            quarkus.hibernate-orm.schema-management.strategy=drop-and-create
                            quarkus.pooled.durable.poll-interval=1h
                            quarkus.pooled.durable.max-size=7
                            quarkus.pooled.durable.profile=io
                            quarkus.pooled.durable.pol-interval=1s
                            quarkus.pooled.jobs.max-size=1
                            quarkus.pooled.jobs.queue-capacity=0
                            quarkus.pooled.jobs.retry.delay=10ms
                            quarkus.pooled.wide.core-size=1
                            quarkus.pooled.wide.max-size=3
                            quarkus.pooled.timed.run-timeout=50ms
                            quarkus.pooled.timed.retry.delay=10ms
                            """), "application.properties"))
            .overrideConfigKey(
                    "quarkus.datasource.jdbc.url", Database.inThisProcess().url())
            .setLogRecordPredicate(line -> line.getLoggerName().matches("io.quarkus.config|.*PoolAssembly"))
            .assertLogRecords(warnings -> assertThat(warnings)
                    .map(LogRecord::getMessage)
                    .noneMatch(text -> text.startsWith("Unrecognized"))
                    .filteredOn(text -> text.contains("has no effect"))
                    .singleElement()
                    .asString()
                    .contains("pol-interval"));

    private static final String HOSTILE = "'); drop table pooled_tasks; -- \0 \"\\ <b>\r\n😀";
    private static final List<Object> VALUES = Arrays.asList(
            new Jobs.Page<>(
                    List.of(new Jobs.Line("", new BigDecimal("0.1000000000000000000010"), 2)),
                    LocalDate.of(2030, 2, 28)),
            Map.of(new UUID(1, 2), List.of(1L, Long.MAX_VALUE)),
            ZonedDateTime.parse("2030-10-27T02:30:00.000000001+01:00[Europe/Paris]"),
            Optional.of("note"),
            HOSTILE);

    private final Database database = Database.inThisProcess();

    @Inject
    Jobs jobs;

    @Inject
    DurableTasks tasks;

    @Inject
    Pools pools;

    @PoolName("jobs")
    Pool pool;

    @Inject
    CurrentIdentityAssociation identity;

    @Inject
    Tracer tracer;

    @Inject
    Vertx vertx;

    @Inject
    TransactionSynchronizationRegistry transaction;

    @BeforeEach
    @AfterEach
    void clear() {
        MDC.clear();
        database.execute("delete from pooled_tasks");
        pool.resume();
        seenWhenIdle();
        jobs.failures.clear();
    }

    private List<Object> seenWhenIdle() {
        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        List<Object> seen = new ArrayList<>();
        jobs.seen.drainTo(seen);
        return seen;
    }

    private long rows() {
        return database.number("select count(*) from pooled_tasks");
    }

    private StoredTask awaitFailed(String name) {
        eventually(() -> assertThat(tasks.count(name, FAILED)).isOne());
        return tasks.list(name, FAILED, 10).get(0);
    }

    /** Has rows that the test wrote looked for. */
    private void nudge() {
        tasks.list("jobs", WAITING, 100).forEach(task -> tasks.retry("jobs", task.id()));
    }

    @Test
    @ActivateRequestContext
    void aCallRunsAfterItsCommitAndNeverAfterARollback() {
        QuarkusTransaction.begin();
        jobs.say("rolled back");
        QuarkusTransaction.setRollbackOnly();
        jobs.say("marked");
        QuarkusTransaction.rollback();

        QuarkusTransaction.requiringNew().run(() -> {
            Jobs.Invoice invoice = new Jobs.Invoice();
            jobs.find(invoice.id);
            jobs.entities.persist(invoice);
            assertThat(tasks.count("jobs", WAITING)).isZero();
        });

        assertThat(seenWhenIdle()).containsExactly(true);
        assertThat(rows()).isZero();
    }

    @Test
    @ActivateRequestContext
    void aCallAfterTheEndOfATransactionIsStoredAtOnce() {
        QuarkusTransaction.begin();
        transaction.registerInterposedSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {}

            @Override
            public void afterCompletion(int status) {
                jobs.say("afterwards");
            }
        });
        QuarkusTransaction.rollback();

        assertThat(seenWhenIdle()).containsExactly("afterwards");
    }

    @Test
    @SuppressWarnings("unchecked")
    void argumentsComeBackAsTheyWere() {
        jobs.values(
                (Jobs.Page<Jobs.Line>) VALUES.get(0),
                (Map<UUID, List<Long>>) VALUES.get(1),
                (ZonedDateTime) VALUES.get(2),
                Optional.of("note"),
                HOSTILE);
        jobs.values(null, null, null, Optional.empty(), null);

        assertThat(seenWhenIdle()).containsExactly(VALUES, Arrays.asList(null, null, null, Optional.empty(), null));
    }

    @Test
    @ActivateRequestContext
    void theCallersContextIsStoredWithoutItsCredentials() {
        identity.setIdentity(QuarkusSecurityIdentity.builder()
                .setPrincipal(new QuarkusPrincipal("user-1"))
                .addRole("clerk")
                .addCredential(new TokenCredential("secret", "bearer"))
                .build());
        jobs.tenant.set("tenant-1");
        MDC.put("request", "r-1");
        Span span = tracer.spanBuilder("caller").startSpan();

        io.opentelemetry.context.Context.current()
                .with(span)
                .wrap(() -> jobs.context())
                .run();

        assertThat(seenWhenIdle())
                .containsExactly(List.of(
                        "user-1",
                        Set.of("clerk"),
                        Set.of(),
                        "tenant-1",
                        "r-1",
                        span.getSpanContext().getTraceId()));
    }

    @Test
    void aCallerWithoutTheRoleFailsAtTheFirstAttempt() {
        jobs.context();

        assertThat(awaitFailed("jobs").attempts()).isOne();
        assertThat(seenWhenIdle()).isEmpty();
    }

    @Test
    void wholeRowsOfTheFirstFormatKeepTheirState() throws IOException {
        database.load(Database.linesOf("format-1-rows.tsv"));

        assertThat(tasks.list("jobs", WAITING, 9))
                .map(StoredTask::due)
                .containsExactly(Instant.parse("2999-01-01T00:00:00Z"));
        StoredTask failed = awaitFailed("jobs");
        assertThat(List.of(failed.attempts(), failed.due().toString(), failed.lastError()))
                .containsExactly(1, "2027-01-02T10:00:24.737081Z", "java.lang.NumberFormatException: abort");
        assertThat(tasks.retry("jobs", failed.id())).isTrue();
        assertThat(seenWhenIdle()).containsExactly("abort");
    }

    @Test
    void callsOfTheFirstFormatAreRead() throws IOException {
        Database.linesOf("format-1.tsv").stream()
                .map(line -> line.split("\t"))
                .forEach(row -> database.store(row[0], "jobs", 1, List.of(row[1])));

        nudge();

        assertThat(seenWhenIdle())
                .containsExactlyInAnyOrder(
                        VALUES,
                        List.of(
                                "user-1",
                                Set.of("clerk"),
                                Set.of(),
                                "tenant-1",
                                "r-1",
                                "624597b53ee686dacf58e345dff7ee82"));
    }

    @Test
    void rowsOfOtherBuildsRunIfTheyCanAndAreKeptIfNot() {
        database.store("gone", "jobs", 1, List.of("{\"arguments\":[]}"));
        database.store("say", "jobs", 3, List.of("a later format"));
        database.store("say", "another-pool", 1, List.of("{\"arguments\":[\"moved\"]}"));
        database.store(
                "line",
                "jobs",
                1,
                List.of("{\"arguments\":[{\"item\":\"tea\",\"colour\":\"green\"}]}", "{\"arguments\":[[1]]}"));

        nudge();

        eventually(() -> assertThat(jobs.seen).containsExactlyInAnyOrder("moved", new Jobs.Line("tea", null, 0)));
        assertThat(tasks.list("jobs", WAITING, 10)).map(StoredTask::method).contains("gone", "say");
        eventually(() -> assertThat(tasks.list("jobs", WAITING, 10)).anySatisfy(task -> {
            assertThat(task.lastError()).contains("no longer fits line");
            assertThat(task.attempts()).isGreaterThan(1);
        }));
        // By the retry, the pool's one thread has had time for any row that should not have run.
        assertThat(jobs.seen).containsExactlyInAnyOrder("moved", new Jobs.Line("tea", null, 0));
    }

    @Test
    void aTaskDoesNotRunWithoutTheCarrierThatItsContextCameFrom() {
        database.store("say", "jobs", 1, List.of("{\"context\":{\"Gone\":{\"a\":\"b\"}},\"arguments\":[\"no\"]}"));

        nudge();

        eventually(() -> assertThat(tasks.list("jobs", WAITING, 1))
                .anySatisfy(task -> assertThat(task.lastError()).contains("[Gone]")));
        assertThat(jobs.seen).isEmpty();
    }

    @Test
    void aTaskThatKeepsFailingStaysUntilItIsRetriedOrDeleted() {
        PoolStats before = pool.stats();
        jobs.fail(HOSTILE);

        StoredTask failed = awaitFailed("jobs");
        assertThat(seenWhenIdle()).hasSize(3);
        assertThat(failed.attempts()).isEqualTo(3);
        assertThat(failed.method()).isEqualTo("dev.pooled.durable.Jobs#fail");
        assertThat(failed.lastError()).contains(HOSTILE + "\n\tat ", "Jobs.fail(Jobs.java:");
        assertThat(jobs.failures).map(TaskFailed::arguments).containsExactly(List.of(HOSTILE));
        assertThat(pool.stats().count(Outcome.FAILED)).isEqualTo(before.count(Outcome.FAILED) + 1);
        assertThat(pool.stats().retries()).isEqualTo(before.retries() + 2);
        assertThat(pool.recentFailures().subList(0, 2))
                .map(RecentFailure::retried)
                .containsExactly(false, true);

        assertThat(tasks.retry("wide", failed.id()) || tasks.retry("jobs", HOSTILE))
                .isFalse();
        assertThat(tasks.retry("jobs", failed.id())).isTrue();
        eventually(() -> assertThat(jobs.failures).hasSize(2));
        assertThat(seenWhenIdle()).hasSize(3);

        assertThat(tasks.delete("jobs", failed.id())).isTrue();
        assertThat(tasks.delete("jobs", failed.id())).isFalse();
    }

    @Test
    void abortOnEndsATaskAtOnceAndATimeoutIsTriedAgain() throws InterruptedException {
        jobs.fail("abort");
        jobs.hang();

        assertThat(awaitFailed("jobs").attempts()).isOne();
        assertThat(awaitFailed("timed")).satisfies(task -> {
            assertThat(task.attempts()).isEqualTo(2);
            assertThat(task.lastError()).contains("TimeoutException");
        });
    }

    @Test
    void aPausedPoolStoresAndThenRunsByPriorityAndAge() {
        Metrics.addRegistry(new SimpleMeterRegistry());
        pool.pause();
        jobs.say("second");
        jobs.say("third");
        jobs.sayFirst("first");

        assertThat(seenWhenIdle()).isEmpty();
        eventually(() -> assertThat(Metrics.globalRegistry
                        .get("pooled.stored")
                        .tags("name", "jobs", "state", "waiting")
                        .gauge()
                        .value())
                .isEqualTo(3));
        eventually(() -> assertThat(Metrics.globalRegistry
                        .get("pooled.stored.lag")
                        .tags("name", "jobs")
                        .gauge()
                        .value())
                .isPositive());
        pool.resume();

        eventually(() -> assertThat(jobs.seen).containsExactly("first", "second", "third"));
    }

    @Test
    void aBacklogGrowsThePoolIsClaimedNoFurtherAndDelaysNoOtherPool() {
        IntStream.range(0, 10).forEach(i -> jobs.block());
        eventually(() -> assertThat(jobs.seen).hasSize(3));
        jobs.say("other");
        eventually(() -> assertThat(jobs.seen).contains("other"));

        assertThat(tasks.count("wide", WAITING)).isEqualTo(7);
        assertThat(tasks.list("wide", RUNNING, 10))
                .hasSize(3)
                .noneMatch(task -> tasks.delete("wide", task.id()) || tasks.retry("wide", task.id()));

        jobs.gate.release(10);
        assertThat(seenWhenIdle()).hasSize(11);
    }

    @Test
    void aTaskCanStoreACallOfItsOwnMethod() {
        jobs.countDown(2);

        assertThat(seenWhenIdle()).containsExactly(2, 1, 0);
    }

    @Test
    void aCallRunsNoSoonerThanItsTime() {
        Instant soon = Instant.now().plusMillis(200);
        jobs.at(Instant.MAX);
        jobs.after(Duration.ofSeconds(Long.MAX_VALUE));
        jobs.at(soon);
        jobs.after(Duration.ofMillis(300));
        eventually(() -> assertThat(jobs.seen).hasSize(2));
        assertThat(seenWhenIdle()).allSatisfy(time -> assertThat((Instant) time).isAfterOrEqualTo(soon));

        jobs.at(null);
        jobs.at(Instant.MIN);

        assertThat(seenWhenIdle()).hasSize(2);
        assertThat(tasks.count("jobs", WAITING)).isEqualTo(2);
    }

    @Test
    void aCallThatCannotBeStoredThrows() {
        assertThatThrownBy(() -> jobs.say("x".repeat(1 << 20))).hasMessageContaining("larger than 1 MB");
        assertThatThrownBy(() -> jobs.feed(new Jobs.Dog())).hasMessageContaining("would come back as");
        assertThatThrownBy(() -> jobs.feedAll(Set.of(new Jobs.Dog())))
                .hasMessageContaining("animals[0] is a dev.pooled.durable.Jobs$Dog");
        CompletableFuture<Void> onEventLoop =
                CompletableFuture.runAsync(() -> jobs.say("no"), call -> vertx.runOnContext(none -> call.run()));
        assertThatThrownBy(onEventLoop::join).cause().isInstanceOf(BlockingOperationNotAllowedException.class);
        assertThat(rows()).isZero();

        Jobs.Animal animal = new Jobs.Animal();
        animal.name = "x".repeat(1_000_000);
        jobs.feed(animal);
        assertThat(seenWhenIdle()).containsExactly(animal.name);
    }

    @Test
    void aSetKeepsItsOrder() {
        List<String> names = IntStream.range(0, 20).mapToObj(String::valueOf).toList();
        Set<Jobs.Animal> animals = new LinkedHashSet<>();
        for (String name : names) {
            Jobs.Animal animal = new Jobs.Animal();
            animal.name = name;
            animals.add(animal);
        }

        jobs.feedAll(animals);

        assertThat(seenWhenIdle()).isEqualTo(names);
    }

    @Test
    void aFailureWhoseMessageThrowsIsRecordedByItsClass() {
        jobs.failUnspeakably();

        assertThat(awaitFailed("jobs").lastError()).startsWith("dev.pooled.durable.Jobs$");
    }

    @Test
    void aPoolMayBeNamedDurable() {
        assertThat(pools.get("durable").limits().maxSize()).isEqualTo(7);
        assertThatThrownBy(() -> tasks.count("jbos", WAITING)).hasMessageContaining("Did you mean \"jobs\"");
    }
}
