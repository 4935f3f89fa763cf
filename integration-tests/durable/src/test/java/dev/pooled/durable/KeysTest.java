package dev.pooled.durable;

import static dev.pooled.durable.Database.PATIENCE;
import static dev.pooled.durable.Database.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.DurableTasks;
import dev.pooled.Pool;
import dev.pooled.Pools;
import dev.pooled.StoredTask;
import dev.pooled.TaskQuery;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.quarkus.arc.Arc;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.logmanager.MDC;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** With an hour between polls and between retries, nothing here can depend on either. */
class KeysTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClasses(KeyedJobs.class, Jobs.Tenant.class, Database.class)
                    .addAsResource("format-2-rows.tsv")
                    .addAsResource(new StringAsset(Database.SETTINGS + """
                            quarkus.log.category."dev.pooled.runtime.durable.claim.FailureLog".level=OFF
                            quarkus.pooled.durable.poll-interval=1h
                            quarkus.pooled.wide.max-size=16
                            quarkus.pooled.wide.retry.delay=1h
                            quarkus.pooled.single.max-size=1
                            quarkus.pooled.single.retry.delay=1h
                            quarkus.pooled.pairs.max-size=8
                            quarkus.pooled.pairs.per-key.max-running=2
                            quarkus.pooled.daily.shared-rate-limit=1/d
                            quarkus.pooled.paced.max-size=8
                            quarkus.pooled.paced.shared-rate-limit=100/2s
                            """), "application.properties"))
            .overrideConfigKey(
                    "quarkus.datasource.jdbc.url", Database.inThisProcess().url());

    private static final Duration HOUR = Duration.ofHours(1);

    private final Database database = Database.inThisProcess();

    @Inject
    KeyedJobs jobs;

    @Inject
    DurableTasks tasks;

    @Inject
    Pools pools;

    @Inject
    Jobs.Tenant tenant;

    @BeforeEach
    void enterRequest() {
        Arc.container().requestContext().activate();
    }

    @AfterEach
    void clear() {
        Arc.container().requestContext().terminate();
        MDC.clear();
        tasks.query().delete();
        jobs.gate.release(100);
        pools.all().forEach(Pool::resume);
        seenWhenIdle();
        tasks.query().delete();
        jobs.gate.drainPermits();
    }

    private List<String> seenWhenIdle() {
        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        List<String> seen = new ArrayList<>();
        jobs.seen.drainTo(seen);
        return seen;
    }

    /** Waits until the replica has acted on all that has been stored, and these tasks have begun. */
    private void awaitSeen(String... texts) {
        eventually(() -> {
            assertThat(database.number("select count(*) from pooled_wakeups")).isZero();
            assertThat(jobs.seen).containsExactlyInAnyOrder(texts);
            assertThat(
                            database.number(
                                    "select count(*) from pooled_tasks where stage = 'head' and version = 1 and pool <> 'single'"))
                    .isZero();
        });
    }

    private static void inOneTransaction(Runnable calls) {
        QuarkusTransaction.requiringNew().run(calls);
    }

    private List<String> stored() {
        return tasks.query().list(100).stream()
                .map(task -> task.arguments().replaceAll(".*\"text\":\"([^\"]*).*", "$1"))
                .toList();
    }

    @Test
    void theCallsOfAKeyRunInOrderWhateverTheirMethodPriorityOrTenant() {
        List<String> texts = IntStream.range(0, 40).mapToObj(String::valueOf).toList();

        for (String text : texts) {
            tenant.set("tenant-" + text);
            if (text.hashCode() % 2 == 0) {
                jobs.sendUrgently("key", text);
            } else {
                jobs.send("key", text);
            }
        }

        assertThat(seenWhenIdle()).isEqualTo(texts);
    }

    @Test
    void keysAreEqualOnlyIfTheirJsonIs() {
        String prefix = "x".repeat(5_000);
        List<String> keys =
                Arrays.asList("a", "A", "a ", null, "null", "7", "\ud800", "\ud801", prefix + 1, prefix + 2);
        keys.forEach(key -> jobs.send(key, "hold"));
        jobs.byInt(7, "hold");
        jobs.byRecord(new KeyedJobs.Scoped("a", 1), "hold");
        jobs.byRecord(new KeyedJobs.Scoped("b", 1), "hold");
        jobs.byLong(7L, "waits");
        jobs.byLong(null, "waits");
        jobs.byRecord(new KeyedJobs.Scoped("a", 1), "waits");

        awaitSeen(Collections.nCopies(keys.size() + 3, "hold").toArray(String[]::new));
        assertThat(tasks.query().key((short) 7).count()).isEqualTo(2);
    }

    @Test
    void aRetryKeepsTheKeyAndALastFailureFreesIt() {
        inOneTransaction(() -> Stream.of("flaky", "bad", "hold", "next").forEach(text -> jobs.send("key", text)));
        awaitSeen("flaky", "flaky", "bad", "hold");

        assertThat(tasks.query().key("key").state(StoredTask.State.FAILED).retry())
                .isOne();
        awaitSeen("flaky", "flaky", "bad", "hold");
        jobs.gate.release();

        assertThat(seenWhenIdle()).containsExactly("flaky", "flaky", "bad", "hold", "bad", "next");
    }

    @Test
    void awaitIdleWaitsForARetryWithinItsTimeAndDeletingALaterOneFreesItsKey() {
        Stream.of("flaky", "slow", "next").forEach(text -> jobs.send("key", text));

        assertThat(seenWhenIdle()).containsExactly("flaky", "flaky", "slow");

        StoredTask slow = tasks.query().list(2).get(1);
        assertThat(slow.due()).isAfter(Instant.now().plus(Duration.ofDays(29)));
        assertThat(tasks.delete("wide", slow.id())).isTrue();
        assertThat(seenWhenIdle()).containsExactly("next");
    }

    @Test
    void inMemoryARequestedDelayTakesThePlaceOfThePools() {
        assertThat(jobs.inMemory()).failsWithin(PATIENCE);

        assertThat(jobs.seen).hasSize(2);
    }

    @Test
    void aCallThatIsNotDueHoldsNobodyUpAndGoesFirstOnceItIs() {
        jobs.inTurn("key", "next week", Duration.ofDays(7));
        jobs.inTurn("key", "now", null);
        assertThat(seenWhenIdle()).containsExactly("now");

        pools.get("single").pause();
        jobs.inTurn("key", "soon", Duration.ofMillis(300));
        jobs.inTurn("key", "later call", null);
        eventually(() -> assertThat(database.rows("select stage from pooled_tasks order by sequence_number"))
                .containsExactly(List.of("later"), List.of("head"), List.of("queued")));
        pools.get("single").resume();

        assertThat(seenWhenIdle()).containsExactly("soon", "later call");
    }

    @Test
    void aKeyWaitsForOneTaskOfEachOtherKeyHoweverManyTheyHave() {
        inOneTransaction(() -> {
            IntStream.range(0, 2_500).forEach(i -> jobs.inTurn("busy " + i % 2, i < 2 ? "busy" : "hold", null));
            jobs.inTurnToo("quiet", "quiet");
        });

        eventually(() -> assertThat(jobs.seen).contains("hold"));

        assertThat(jobs.seen).containsExactly("busy", "busy", "quiet", "hold");
    }

    @Test
    void maxRunningHoldsForAKeyAndDuplicatesNeverOverlap() {
        IntStream.range(0, 3).forEach(i -> jobs.twoAtATime("a", "hold a" + i));
        jobs.twoAtATimeMerged("b", "hold b");
        awaitSeen("hold a0", "hold a1", "hold b");

        jobs.twoAtATimeMerged("b", "duplicate");
        jobs.twoAtATime("b", "other method");

        awaitSeen("hold a0", "hold a1", "hold b", "other method");
        jobs.gate.release(4);
        assertThat(seenWhenIdle()).contains("hold a2", "duplicate");
    }

    @Test
    void ofABurstOneCallRunsForEachTenant() {
        inOneTransaction(() -> {
            for (int i = 0; i < 1_200; i++) {
                tenant.set(i < 1_198 ? "north" : "south");
                jobs.keepFirst("a", "first " + i);
                jobs.keepLast("b", "last " + i, null);
                if (i % 100 == 99) {
                    jobs.keyless("keyless " + i);
                }
            }
        });

        assertThat(seenWhenIdle())
                .containsExactlyInAnyOrder(
                        "first 0", "first 1198", "last 1197", "last 1199", "keyless 1099", "keyless 1199");
    }

    @Test
    void aCallThatHasBegunIsNeitherDisplacedNorDisplaces() {
        jobs.keepFirst("a", "hold");
        jobs.keepLast("b", "bad", null);
        awaitSeen("hold", "bad");

        jobs.keepFirst("a", "during");
        jobs.keepFirst("a", "dropped");
        jobs.keepLast("b", "after", null);
        awaitSeen("hold", "bad", "after");
        jobs.gate.release();

        assertThat(seenWhenIdle()).containsExactlyInAnyOrder("hold", "bad", "after", "during");
        assertThat(stored()).containsExactly("bad");
    }

    @Test
    void aReminderIsMovedOrCancelledOnlyByACommitOfItsOwnTenant() {
        tenant.set("north");
        jobs.keepLast("cart", "old", HOUR);
        jobs.keepLast("cart", "moved", HOUR.multipliedBy(2));
        eventually(() -> assertThat(stored()).containsExactly("moved"));
        QuarkusTransaction.begin();
        assertThat(tasks.cancel("last", "cart")).isTrue();
        jobs.keepLast("cart", "rolled back", HOUR);
        assertThat(stored()).containsExactly("rolled back");
        QuarkusTransaction.rollback();
        tenant.set("south");
        assertThat(tasks.cancel("last", "cart")).isFalse();
        assertThat(stored()).containsExactly("moved");

        tenant.set("north");

        assertThat(List.of(tasks.cancel("last", "other"), tasks.cancel("last", "cart")))
                .containsExactly(false, true);
        assertThat(stored()).isEmpty();
    }

    @Test
    void cancelReachesEveryCallThatIsNotRunningOfAMethodThatKeepsAll() {
        Stream.of("hold", "one", "two").forEach(text -> jobs.send("key", text));
        jobs.plain("no tenant's", HOUR);
        tenant.set("north");
        inOneTransaction(() -> IntStream.range(0, 120).forEach(i -> jobs.plain("north's", HOUR)));
        awaitSeen("hold");

        assertThat(tasks.cancel("plain", null)).isTrue();
        tenant.set(null);
        assertThat(tasks.cancel("send", "key")).isTrue();

        assertThat(stored()).containsExactly("hold", "no tenant's");
    }

    @Test
    void cancelFindsAReminderThatHasMovedSinceItsTransactionFirstRead() {
        jobs.keepLast("cart", "old", HOUR);

        inOneTransaction(() -> {
            assertThat(tasks.query().count()).isOne();
            QuarkusTransaction.suspendingExisting().run(() -> {
                jobs.keepLast("cart", "moved", HOUR);
                eventually(() -> assertThat(stored()).containsExactly("moved"));
            });
            assertThat(tasks.cancel("last", "cart")).isTrue();
        });

        assertThat(stored()).isEmpty();
    }

    @Test
    void cancelReachesAnyNumberOfCallsThatWereStoredSinceItsTransactionFirstRead() {
        inOneTransaction(() -> IntStream.range(0, 300).forEach(i -> jobs.inTurn("key", "before", HOUR)));
        inOneTransaction(() -> IntStream.range(0, 30).forEach(i -> jobs.plain("before", HOUR)));
        inOneTransaction(() -> {
            assertThat(tasks.query().count()).isEqualTo(330);
            inOneTransaction(() -> {
                IntStream.range(0, 300).forEach(i -> jobs.inTurn("key", "after", HOUR));
                jobs.plain("after", HOUR);
            });
            assertThat(tasks.cancel("plain", null)).isTrue();
            assertThat(tasks.query().key("key").delete()).isEqualTo(600);
        });

        assertThat(stored()).isEmpty();
    }

    @Test
    void cancelLeavesATaskAloneThatHasBegunSinceItsTransactionFirstRead() {
        pools.get("wide").pause();
        jobs.send("key", "hold");
        inOneTransaction(() -> {
            assertThat(tasks.query().count()).isOne();
            pools.get("wide").resume();
            awaitSeen("hold");
            assertThat(tasks.cancel("send", "key")).isFalse();
            jobs.gate.release();
            eventually(() -> assertThat(database.number("select count(*) from pooled_tasks"))
                    .isZero());
        });
    }

    @Test
    void keysThatAreLockedDoNotQueueInFrontOfOthers() {
        inOneTransaction(() -> IntStream.range(0, 250).forEach(i -> jobs.keepLast("cart " + i, "old", HOUR)));
        awaitSeen();

        QuarkusTransaction.begin();
        tasks.query().delete();
        inOneTransaction(() -> IntStream.range(0, 250).forEach(i -> jobs.keepLast("cart " + i, "new", HOUR)));
        eventually(() -> assertThat(database.rows("select sign(id), count(*) from pooled_wakeups group by sign(id)"))
                .containsExactly(List.of("-1", "250")));
        QuarkusTransaction.rollback();

        awaitSeen();
        assertThat(tasks.query().count()).isEqualTo(250);
    }

    @Test
    void queriesSeeAllTenantsAndChangeAnyNumberOfTasks() {
        MDC.put("request", "r-1");
        inOneTransaction(() -> IntStream.range(0, 1_100).forEach(i -> {
            tenant.set("tenant-" + i % 3);
            jobs.plain("plain", HOUR.plusSeconds(i));
        }));
        jobs.keepLast(null, "sooner", Duration.ofMinutes(1));
        TaskQuery wide = tasks.query().pool("wide");

        assertThat(wide.list(1)).singleElement().satisfies(task -> {
            assertThat(List.of(task.pool(), task.method(), task.mdc()))
                    .containsExactly("wide", "last", Map.of("request", "r-1"));
            assertThat(task.arguments()).isEqualTo("{\"key\":null,\"text\":\"sooner\",\"after\":\"PT1M\"}");
        });
        assertThat(List.of(
                        wide.count(),
                        wide.key(null).count(),
                        wide.pool("single").count()))
                .containsExactly(1_101L, 1L, 0L);
        assertThat(wide.key(null).retry()).isOne();
        assertThat(seenWhenIdle()).containsExactly("sooner");
        assertThat(wide.method("plain").state(StoredTask.State.WAITING).delete())
                .isEqualTo(1_100);
    }

    @Test
    void badInputIsNamed() {
        assertThatThrownBy(() -> tasks.query().pool("wied").count())
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("Did you mean \"wide\"");
        assertThatThrownBy(() -> tasks.cancel("sned", "key"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("Did you mean \"send\"");
        assertThatThrownBy(() -> tasks.cancel("plain", "key")).hasMessageContaining("has no @PoolKey");
        assertThatThrownBy(() -> tasks.query().key(List.of())).hasMessageContaining("cannot be the key");
        assertThatThrownBy(() -> pools.get("wide").withKey("key")).hasMessageContaining("cannot share their keys");
    }

    @Test
    void storingWaitsForNoOpenTransactionAndNoRunningTask() {
        jobs.keepLast("key", "hold", null);
        awaitSeen("hold");

        inOneTransaction(() -> {
            jobs.keepLast("key", "stored first", null);
            inOneTransaction(() -> jobs.keepLast("key", "committed first", null));
            inOneTransaction(() -> jobs.send("other", "other"));
            awaitSeen("hold", "other");
        });
        awaitSeen("hold", "other");
        jobs.gate.release();

        assertThat(seenWhenIdle()).containsExactly("hold", "other", "committed first");
    }

    @Test
    void aLockedRowHoldsUpItsKeyAlone() throws SQLException {
        Stream.of("hold", "locked", "behind").forEach(text -> jobs.send("key", text));
        awaitSeen("hold");
        try (Connection client =
                database.lock(List.of(tasks.query().list(3).get(1).id()))) {
            jobs.gate.release();
            eventually(() -> assertThat(tasks.query().count()).isEqualTo(2));
            jobs.send("other", "other");

            eventually(() -> assertThat(jobs.seen).containsExactly("hold", "other"));
            client.rollback();
        }

        assertThat(seenWhenIdle()).containsExactly("hold", "other", "locked", "behind");
    }

    @Test
    void theLagLeavesOutTasksThatWaitForTheirKey() {
        Metrics.addRegistry(new SimpleMeterRegistry());
        Stream.of("hold", "waits", "waits").forEach(text -> jobs.send("key", text));
        jobs.plain("not due", HOUR);
        awaitSeen("hold");

        eventually(() -> assertThat(Stream.of("pooled.stored.due", "pooled.stored.lag"))
                .map(name -> Metrics.globalRegistry
                        .get(name)
                        .tags("name", "wide")
                        .gauge()
                        .value())
                .containsExactly(2.0, 0.0));
    }

    @Test
    void noTaskStartsSoonerThanTheSharedRateAllows() {
        long start = System.nanoTime();
        inOneTransaction(() -> IntStream.range(0, 40).forEach(i -> jobs.paced()));

        List<Long> starts = seenWhenIdle().stream().map(Long::valueOf).sorted().toList();

        assertThat(starts).hasSize(40);
        for (int i = 0; i < starts.size(); i++) {
            assertThat(i + 1.0).isLessThanOrEqualTo(50 * ((starts.get(i) - start) / 1e9 + 0.1) + 1);
        }
    }

    @Test
    void aPoolIsIdleOnceNothingIsDueThoughItsNextPermitIsFarOff() {
        database.execute("delete from pooled_pools");
        jobs.daily("today");
        assertThat(seenWhenIdle()).containsExactly("today");

        jobs.daily("tomorrow");

        assertThat(pools.awaitIdle(Duration.ofMillis(100))).isFalse();
        assertThat(tasks.query().state(StoredTask.State.WAITING).count()).isOne();
    }

    @Test
    void wholeRowsOfTheSecondFormatKeepTheirStateKeysAndOrder() throws IOException {
        pools.get("wide").pause();
        database.load(Database.linesOf("format-2-rows.tsv"));
        tenant.set("north");

        assertThat(tasks.query().key("é").list(9))
                .map(task -> task.method() + " " + task.state() + " " + task.attempts())
                .containsExactlyInAnyOrder("send FAILED 1", "send WAITING 1", "send WAITING 0", "last WAITING 0");
        assertThat(tasks.query().key(new KeyedJobs.Scoped("north", 7)).count()).isOne();
        assertThat(List.of(tasks.cancel("last", "é"), tasks.cancel("plain", null), tasks.cancel("keyless", null)))
                .containsOnly(true);
        assertThat(tasks.query().key("é").list(9).stream()
                        .filter(task -> task.arguments().contains("slow")))
                .singleElement()
                .matches(task -> tasks.delete("wide", task.id()));
        tasks.query().retry();
        pools.get("wide").resume();
        assertThat(seenWhenIdle()).containsExactlyInAnyOrder("bad", "queued", "scoped");
    }
}
