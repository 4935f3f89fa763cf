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
import java.util.stream.IntStream;
import org.h2.tools.Server;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Processes that share a database server, and are killed, frozen and cut off. */
class ReplicasTest {

    private static final int THREADS = 4;

    @RegisterExtension
    static final QuarkusProdModeTest BUILD = new QuarkusProdModeTest()
            .withApplicationRoot(jar -> jar.addClasses(Replica.class)
                    .addAsResource(
                            new StringAsset(Database.SETTINGS + """
                    quarkus.http.port=0
                    quarkus.otel.enabled=false
                    quarkus.micrometer.enabled=false
                    quarkus.datasource.jdbc.max-size=%1$d
                    quarkus.datasource.jdbc.validate-on-borrow=true
                    quarkus.pooled.work.max-size=%1$d
                    quarkus.pooled.work.shutdown.timeout=3s
                    quarkus.pooled.work.retry.max-delay=1s
                    quarkus.pooled.durable.recover-after=4s
                    """.formatted(THREADS)), "application.properties"));

    @ProdBuildResults
    ProdModeTestResults built;

    @TempDir
    Path folder;

    private final List<Process> replicas = new ArrayList<>();
    private int together;
    private Server h2;
    private Database database;

    @BeforeEach
    void emptyDatabase() throws SQLException {
        if (Database.KIND.equals("h2")) {
            System.setProperty("h2.bindAddress", "127.0.0.1");
            startH2(0);
            database = new Database("jdbc:h2:tcp://127.0.0.1:" + h2.getPort() + "/mem:replicas;DB_CLOSE_DELAY=-1");
        } else {
            database = Database.inThisProcess();
        }
        database.execute("drop table if exists pooled_tasks");
        database.execute("drop table if exists runs");
        database.execute("create table runs (task int, replica bigint)");
    }

    private void startH2(int port) throws SQLException {
        h2 = Server.createTcpServer("-tcpPort", String.valueOf(port), "-ifNotExists", "-baseDir", folder.toString())
                .start();
    }

    @AfterEach
    void stopAll() throws InterruptedException {
        for (Process replica : replicas) {
            replica.destroyForcibly().waitFor();
        }
        database.execute("drop table if exists pooled_tasks");
        if (h2 != null) {
            h2.stop();
        }
    }

    private Process start() throws IOException {
        Process replica = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dquarkus.datasource.jdbc.url=" + database.url(),
                        "-Dreplicas=" + together,
                        "-jar",
                        built.getResults().get(0).getPath().toString())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        Path.of("target/replicas.log").toFile()))
                .start();
        replicas.add(replica);
        return replica;
    }

    private void store(String method, int count) {
        eventually(() -> assertThat(rows()).isZero());
        database.store(
                method,
                "work",
                1,
                IntStream.range(0, count)
                        .mapToObj(task -> "{\"arguments\":[" + task + "]}")
                        .toList());
    }

    private long rows() {
        return database.number("select count(*) from pooled_tasks");
    }

    private long runs(String condition) {
        return database.number("select count(*) from runs where " + condition);
    }

    private static void run(String command) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("bash", "-c", command)
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start()
                        .waitFor())
                .isZero();
    }

    /** H2's data stays in memory, while its server drops all connections. */
    private void restartDatabase() throws Exception {
        if (h2 == null) {
            run(System.getProperty("test.db.restart"));
        } else {
            h2.stop();
            startH2(h2.getPort());
        }
    }

    @Test
    void twoReplicasThatStartTogetherShareABacklogAndRunEachTaskOnce() throws IOException {
        together = 2;
        start();
        start();

        store("count", 10_000);

        eventually(() -> assertThat(rows()).isZero());
        assertThat(runs("true")).isEqualTo(10_000);
        assertThat(database.number("select count(distinct task) from runs")).isEqualTo(10_000);
    }

    @Test
    void whateverHappensNoTaskIsLostAndOnlyThoseThatWereRunningAreRepeated() throws Exception {
        together = 4;
        List<Process> four = List.of(start(), start(), start(), start());
        store("count", 10_000);

        four.forEach(replica ->
                eventually(() -> assertThat(runs("replica = " + replica.pid())).isPositive()));
        four.get(0).destroyForcibly();
        four.get(1).destroy();
        run("kill -STOP " + four.get(2).pid());
        restartDatabase();
        eventually(() -> assertThat(rows()).isZero());
        run("kill -CONT " + four.get(2).pid());
        four.get(2).destroy();
        four.get(2).waitFor();

        assertThat(database.number("select count(distinct task)  from runs")).isEqualTo(10_000);
        assertThat(runs("true")).isLessThanOrEqualTo(10_000 + 4 * THREADS);
    }

    @Test
    void longTasksThatHoldEveryConnectionAreLeftAloneAndGivenBackAtSigterm() throws Exception {
        Process first = start();
        store("hold", THREADS);
        eventually(() -> assertThat(runs("true")).isEqualTo(THREADS));
        start();
        String oldestBeat = "select min(heartbeat) from pooled_replicas where replica in (select picked_by from pooled_tasks)";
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

        run("kill -STOP " + frozen.pid());
        start();
        eventually(() -> assertThat(runs("task = 0")).isEqualTo(2));
        run("kill -CONT " + frozen.pid());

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
}
