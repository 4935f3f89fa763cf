package dev.pooled.durable;

import static dev.pooled.durable.Database.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.ProdBuildResults;
import io.quarkus.test.ProdModeTestResults;
import io.quarkus.test.QuarkusProdModeTest;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Replicas store and run tasks while things go wrong, and a checker then reads the {@link History}. */
class HistoryTest {

    private static final long SEED = Long.getLong("history.seed", 1);
    private static final int ROUNDS = Integer.getInteger("history.rounds", 3);
    private static final int LOSSES_EACH_ROUND = 8;
    private static final String ISOLATION = "quarkus.datasource.jdbc.transaction-isolation-level=";
    private static final List<String> LEVELS = List.of("read-committed", "repeatable-read", "serializable");

    @RegisterExtension
    static final QuarkusProdModeTest BUILD = new QuarkusProdModeTest()
            .withApplicationRoot(jar -> jar.addClasses(Ledger.class, KeyedLedger.class, Jobs.Tenant.class)
                    .addAsResource(
                            new StringAsset(
                                    Cluster.SETTINGS
                                            + "quarkus.micrometer.enabled=false\nquarkus.pooled.keyed.max-size=4\nquarkus.pooled.keyed.retry.delay=20ms"),
                            "application.properties"));

    @ProdBuildResults
    ProdModeTestResults built;

    private final Random random = new Random(SEED);
    private final List<FaultyProxy> proxies = new ArrayList<>();
    private Cluster cluster;

    private void useDatabase(String url) throws SQLException {
        cluster = new Cluster(built, url);
        cluster.database.execute("drop table if exists effects");
        cluster.database.execute("create table effects (call_id bigint, effect varchar(10), replica int)");
        cluster.database.execute("drop table if exists steps");
        cluster.database.execute("create table steps (line varchar(30), call_id bigint, seen bigint)");
    }

    @AfterEach
    void stopAll() throws Exception {
        cluster.close();
        for (FaultyProxy proxy : proxies) {
            proxy.close();
        }
    }

    private Cluster.Node start(String... settings) throws IOException {
        return cluster.start(Stream.concat(Stream.of(settings), Stream.of("replica=" + cluster.nodes.size()))
                .toArray(String[]::new));
    }

    /** Waits until a replica has run some more tasks. */
    private void awaitProgress(Cluster.Node node) {
        String query =
                "select count(*) from effects where effect = 'book' and replica = " + cluster.nodes.indexOf(node);
        long before = cluster.database.number(query);
        eventually(() -> assertThat(cluster.database.number(query)).isGreaterThan(before + 20));
    }

    private History finish() throws IOException {
        for (Cluster.Node node : cluster.nodes) {
            if (node.process.isAlive()) {
                node.tell("stop").await("producers have stopped");
            }
        }
        try {
            eventually(() -> {
                assertThat(History.rowsLeftIn(cluster)).isZero();
                assertThat(cluster.database.number("select count(*) from pooled_wakeups"))
                        .isZero();
            });
        } catch (ConditionTimeoutException stranded) {
            // The checker says so, along with all else that is wrong.
        }
        History history = History.of(cluster);
        assertThat(history.anomalies()).as("seed " + SEED).isEmpty();
        assertThat(KeyedHistory.of(cluster).anomalies()).as("seed " + SEED).isEmpty();
        assertThat(history.calls().values())
                .contains(History.Told.COMMITTED, History.Told.ROLLED_BACK, History.Told.STORED);
        return history;
    }

    private CompletableFuture<Void> strikeSoon(int replica, FaultyProxy.Effect effect, Runnable action) {
        AtomicInteger requests = new AtomicInteger(1 + random.nextInt(100));
        return proxies.get(replica).strike(request -> requests.decrementAndGet() <= 0, effect, action);
    }

    @Test
    void throughDeathsFreezesAndLostRepliesEachTransactionHappensOnce() throws Exception {
        useDatabase(System.getProperty("test.db.url"));
        List<Cluster.Node> live = new ArrayList<>();
        for (String level : LEVELS) {
            proxies.add(new FaultyProxy(cluster.database.url()));
            live.add(start(
                    "keyed=true", ISOLATION + level, proxies.get(live.size()).setting()));
        }
        live.forEach(this::awaitProgress);

        for (int round = 0; round < ROUNDS; round++) {
            int frozen = round % live.size();
            int killed = (round + 1) % live.size();
            strikeSoon(
                            frozen,
                            FaultyProxy.Effect.DELIVERED,
                            () -> live.get(frozen).signal("STOP"))
                    .join();
            long frozenAt = latestHeartbeat();
            strikeSoon(
                            killed,
                            FaultyProxy.Effect.REPLY_LOST,
                            () -> live.get(killed).signal("KILL"))
                    .join();
            live.set(
                    killed,
                    start(
                            "keyed=true",
                            ISOLATION + LEVELS.get(killed),
                            proxies.get(killed).setting()));
            eventually(() -> assertThat(latestHeartbeat()).isGreaterThan(frozenAt + SECONDS.toMicros(6)));
            live.get(frozen).signal("CONT");
            live.forEach(this::awaitProgress);
            for (int i = 0; i < LOSSES_EACH_ROUND; i++) {
                FaultyProxy.Effect effect =
                        random.nextInt(3) == 0 ? FaultyProxy.Effect.REQUEST_LOST : FaultyProxy.Effect.REPLY_LOST;
                strikeSoon(random.nextInt(live.size()), effect, () -> {}).join();
            }
        }

        finish();
        assertThat(KeyedHistory.of(cluster).calls())
                .map(KeyedHistory.Call::kind)
                .contains("deliver", "change", "remind", "cancel");
    }

    private long latestHeartbeat() {
        return cluster.database.number("select max(heartbeat) from pooled_replicas");
    }

    private void runSerializable(String... settings) throws IOException {
        String[] all = Stream.concat(
                        Stream.of(settings), Stream.of(ISOLATION + "serializable", "serializable=true", "backlog=2"))
                .toArray(String[]::new);
        List<Cluster.Node> both = List.of(start(all), start(all));
        IntStream.range(0, 5).forEach(i -> both.forEach(this::awaitProgress));

        History history = finish();

        assertThat(history.repeatedAnnouncements()).isZero();
        assertThat(history.calls().values()).doesNotContain(History.Told.MAYBE_COMMITTED, History.Told.MAYBE_STORED);
        both.forEach(node ->
                assertThat(node.log()).doesNotContain("SQLException", "was rolled back", "the isolation has changed"));
    }

    @Test
    void atSerializableNothingConflicts() throws Exception {
        useDatabase(System.getProperty("test.db.url"));

        runSerializable();
    }

    /** The pooler has one server session, so the application sees whatever anyone leaves on that. */
    @Test
    @EnabledIfSystemProperty(named = "test.db.pooler.url", matches = ".+")
    void behindAPoolerNothingIsInheritedOrLeftBehind() throws Exception {
        useDatabase(System.getProperty("test.db.url"));
        Database pooled = new Database(System.getProperty("test.db.pooler.url"));
        cluster.database.execute("drop schema if exists tenant cascade");
        cluster.database.execute("create schema tenant");
        pooled.execute("set search_path to tenant, public");
        String settings =
                "select name, setting from pg_settings where source = 'session' and name not like '%transaction%'"
                        + " and name not in ('application_name', 'client_encoding', 'DateStyle', 'TimeZone', 'extra_float_digits')";
        try {
            runSerializable("quarkus.datasource.jdbc.url=" + pooled.url());

            assertThat(pooled.rows(settings)).containsExactly(List.of("search_path", "tenant, public"));
            assertThat(pooled.number("select count(*) from pg_tables where schemaname = 'tenant'"))
                    .isZero();
        } finally {
            pooled.execute("reset all");
            cluster.database.execute("drop schema tenant cascade");
        }
    }

    @Test
    @EnabledIfSystemProperty(named = "test.db.failover", matches = ".+")
    void aFailoverToASynchronousStandbyLosesNothing() throws Exception {
        useDatabase(System.getProperty("test.db.failover.url"));
        List<Cluster.Node> both = List.of(start("keyed=true"), start("keyed=true", ISOLATION + "repeatable-read"));
        both.forEach(this::awaitProgress);

        Cluster.run(System.getProperty("test.db.failover"));

        both.forEach(this::awaitProgress);
        finish();
    }

    @Test
    @EnabledIfSystemProperty(named = "test.first-release", matches = ".+")
    void aRollingDeployFromTheFirstFormatLosesAndRepeatsNothing() throws Exception {
        useDatabase(System.getProperty("test.db.url"));
        Cluster.Node old = cluster.start(List.of(), Path.of(System.getProperty("test.first-release")), "replica=0");
        awaitProgress(old);

        List<Cluster.Node> all = List.of(start(), start(), old);
        all.forEach(this::awaitProgress);
        old.tell("stop").await("producers have stopped").process.destroy();
        old.process.waitFor();

        History history = finish();
        assertThat(history.repeatedAnnouncements()).isZero();
        assertThat(history.calls().values()).doesNotContain(History.Told.MAYBE_COMMITTED, History.Told.MAYBE_STORED);
    }
}
