package dev.pooled.durable;

import static dev.pooled.durable.Database.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.ProdBuildResults;
import io.quarkus.test.ProdModeTestResults;
import io.quarkus.test.QuarkusProdModeTest;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Processes that share a database server, and are killed, frozen and cut off. */
class ReplicasTest {

    private static final int THREADS = Cluster.THREADS;

    @RegisterExtension
    static final QuarkusProdModeTest BUILD = new QuarkusProdModeTest()
            .withApplicationRoot(jar -> jar.addClasses(Replica.class)
                    .addAsResource(
                            new StringAsset(Cluster.SETTINGS + "quarkus.datasource.jdbc.max-size=" + THREADS),
                            "application.properties"));

    @ProdBuildResults
    ProdModeTestResults built;

    private int together;
    private Cluster cluster;
    private Database database;

    @BeforeEach
    void emptyDatabase() throws SQLException {
        cluster = new Cluster(built);
        database = cluster.database;
        database.execute("drop table if exists runs");
        database.execute("create table runs (task int, replica bigint)");
    }

    @AfterEach
    void stopAll() throws InterruptedException {
        cluster.close();
    }

    private Process start() throws IOException {
        return cluster.start("replicas=" + together).process;
    }

    private void store(String method, int count) {
        eventually(() -> assertThat(database.number("select count(*) from pooled_replicas"))
                .isPositive());
        database.store(
                method,
                "work",
                1,
                IntStream.range(0, count)
                        .mapToObj(task -> "{\"arguments\":[" + task + "]}")
                        .toList());
    }

    private long rows() {
        return cluster.rows();
    }

    private long runs(String condition) {
        return database.number("select count(*) from runs where " + condition);
    }

    @Test
    void twoReplicasThatStartTogetherShareABacklogAndRunEachTaskOnce() throws IOException {
        together = 2;
        start();
        start();

        store("count", 4_000);

        eventually(() -> assertThat(rows()).isZero());
        assertThat(runs("true")).isEqualTo(4_000);
        assertThat(database.number("select count(distinct task) from runs")).isEqualTo(4_000);
    }

    @Test
    void whateverHappensNoTaskIsLostAndOnlyThoseThatWereRunningAreRepeated() throws Exception {
        together = 4;
        List<Process> four = List.of(start(), start(), start(), start());
        store("count", 4_000);

        four.forEach(replica ->
                eventually(() -> assertThat(runs("replica = " + replica.pid())).isPositive()));
        four.get(0).destroyForcibly();
        four.get(1).destroy();
        Cluster.run("kill -STOP " + four.get(2).pid());
        cluster.restartDatabase();
        eventually(() -> assertThat(rows()).isZero());
        Cluster.run("kill -CONT " + four.get(2).pid());
        four.get(2).destroy();
        four.get(2).waitFor();

        assertThat(database.number("select count(distinct task)  from runs")).isEqualTo(4_000);
        assertThat(runs("true")).isLessThanOrEqualTo(4_000 + 4 * THREADS);
    }

    @Test
    void longTasksThatHoldEveryConnectionAreLeftAloneAndGivenBackAtSigterm() throws Exception {
        Process first = start();
        store("hold", THREADS);
        eventually(() -> assertThat(runs("true")).isEqualTo(THREADS));
        start();
        String oldestBeat =
                "select max(heartbeat) from pooled_replicas where replica in (select picked_by from pooled_tasks)";
        long claimedAt = database.number(oldestBeat);

        eventually(() -> assertThat(database.number(oldestBeat)).isGreaterThan(claimedAt + SECONDS.toMicros(10)));
        assertThat(runs("true")).isEqualTo(THREADS);

        first.destroy();
        eventually(() -> assertThat(runs("task >= 0")).isEqualTo(2 * THREADS));
        assertThat(database.number("select max(consecutive_failures) from pooled_tasks"))
                .isZero();
    }

    @Test
    void aFrozenReplicaLosesItsTaskAndInterruptsItWhenItWakes() throws Exception {
        Process frozen = start();
        store("hold", 1);
        eventually(() -> assertThat(runs("true")).isOne());

        Cluster.run("kill -STOP " + frozen.pid());
        start();
        eventually(() -> assertThat(runs("task = 0")).isEqualTo(2));
        Cluster.run("kill -CONT " + frozen.pid());

        eventually(() ->
                assertThat(runs("task = -1 and replica = " + frozen.pid())).isOne());
        assertThat(database.number("select consecutive_failures from pooled_tasks where picked = true"))
                .isOne();
    }

    @Test
    void aTaskThatKillsItsProcessEachTimeEndsAsFailed() throws Exception {
        Process first = start();
        store("halt", 1);
        assertThat(first.waitFor()).isOne();
        assertThat(start().waitFor()).isOne();

        Process third = start();

        eventually(() -> assertThat(database.number("select execution_time from pooled_tasks"))
                .isEqualTo(Long.MAX_VALUE));
        assertThat(third.isAlive()).isTrue();
    }

    @Test
    void aTaskWhoseProcessEndsRightAfterItsCommitIsDone() throws Exception {
        Process replica = start();
        store("commitAndHalt", 1);

        assertThat(replica.waitFor()).isOne();

        assertThat(runs("true")).isOne();
        assertThat(rows()).isZero();
    }

    @Test
    void aTaskThatIgnoresTheInterruptKeepsItsClaim() throws Exception {
        Cluster.Node node =
                cluster.start("quarkus.pooled.work.shutdown.timeout=100ms").await("started in");
        database.store("ignoreInterrupt", "work", 2, List.of("{\"arguments\":{}}"));

        node.await("ignoring interrupts").process.destroy();
        node.process.waitFor();

        assertThat(node.log()).contains("1 durable tasks are still running");
        assertThat(database.number("select count(*) from pooled_tasks where picked = true"))
                .isOne();
    }

    /** H2 sends the text of a statement apart from the order to run it. */
    @Test
    @EnabledIfSystemProperty(named = "test.db", matches = "postgresql|mariadb")
    void aLostReplyToAClaimUsesNoAttempt() throws Exception {
        database.createFirstFormat();
        database.store("hold", "work", 1, List.of("{\"arguments\":[1]}"));
        try (FaultyProxy proxy = new FaultyProxy(database.url())) {
            var lost = proxy.strike(
                    request -> request.contains("set picked = true"), FaultyProxy.Effect.REPLY_LOST, () -> {});
            cluster.start(proxy.setting());
            lost.join();

            eventually(() -> assertThat(runs("true")).isOne());
            assertThat(database.rows("select consecutive_failures, version from pooled_tasks"))
                    .containsExactly(List.of("0", "2"));
        }
    }

    @Test
    @EnabledIfSystemProperty(
            named = "test.db",
            matches = "postgresql|mariadb",
            disabledReason = "H2 goes by the replicas' clocks")
    void aReplicaWhoseClockIsFastTakesNothingOverAndRunsNothingEarly() throws Exception {
        Cluster.Node right = cluster.start();
        store("hold", 1);
        eventually(() -> assertThat(runs("true")).isOne());
        right.tell("later 3000").await("later 3000 returned");

        Cluster.Node fast = cluster.startUnder(List.of(
                "env", "FAKETIME_DONT_FAKE_MONOTONIC=1", "FAKETIME_FORCE_MONOTONIC_FIX=0", "faketime", "-f", "+1h"));
        fast.tell("later 1").await("later 1 returned");
        String newestBeat = "select max(heartbeat) from pooled_replicas";
        long joinedAt = database.number(newestBeat);
        eventually(() -> assertThat(database.number(newestBeat)).isGreaterThan(joinedAt + SECONDS.toMicros(5)));

        assertThat(database.rows("select task from runs order by task")).containsExactly(List.of("0"), List.of("1"));
    }
}
