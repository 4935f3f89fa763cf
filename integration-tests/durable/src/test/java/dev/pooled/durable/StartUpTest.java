package dev.pooled.durable;

import static dev.pooled.durable.Database.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.ProdBuildResults;
import io.quarkus.test.ProdModeTestResults;
import io.quarkus.test.QuarkusProdModeTest;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What a packaged application finds in its database when it starts. */
class StartUpTest {

    @RegisterExtension
    static final QuarkusProdModeTest BUILD = new QuarkusProdModeTest()
            .withApplicationRoot(jar -> jar.addClasses(Replica.class)
                    .addAsResource(
                            new StringAsset(Cluster.SETTINGS + "quarkus.pooled.monitor-interval=500ms"),
                            "application.properties"));

    private static final String STARTED = "started in";

    @ProdBuildResults
    ProdModeTestResults built;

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

    private void awaitRuns(int count) {
        eventually(
                () -> assertThat(database.number("select count(*) from runs")).isEqualTo(count));
    }

    @Test
    void replicasThatStartTogetherMigrateBehindAnOpenTransactionAndLetOthersStore() throws Exception {
        database.createFirstFormat();
        database.store("note", "work", 1, List.of("{\"arguments\":[1]}"));
        try (Connection open = DriverManager.getConnection(database.url())) {
            open.setAutoCommit(false);
            Database.store(open, "note", "work", 1, List.of("{\"arguments\":[2]}"));
            List.of(cluster.start(), cluster.start()).get(0).await("Waiting to set up the tables");

            database.store("note", "work", 1, List.of("{\"arguments\":[3]}"));
            open.commit();
        }

        awaitRuns(3);
        cluster.nodes.forEach(node -> assertThat(node.await(STARTED).log()).doesNotContain("ERROR ["));
    }

    @Test
    void anOldTableThatMayNotBeMigratedStopsTheStartWithSqlThatWorks() throws Exception {
        database.createFirstFormat();
        Cluster.Node refused = cluster.start("quarkus.pooled.durable.create-tables=false");
        assertThat(refused.process.waitFor()).isOne();
        String sql =
                refused.log().split("out of date, and quarkus.pooled.durable.create-tables is false. Run this SQL:")[1];

        Stream.of(sql.substring(0, sql.indexOf("\tat ")).strip().split(";")).forEach(database::execute);

        cluster.start("quarkus.pooled.durable.create-tables=false").tell("note 1");
        awaitRuns(1);
    }

    @Test
    @EnabledIfSystemProperty(named = "test.db", matches = "postgresql")
    void aMigratedTableDoesNotCompressLargeCalls() throws Exception {
        database.createFirstFormat();
        cluster.start().await(STARTED);

        database.store("unknown", "work", 2, List.of("a".repeat(10_000)));

        assertThat(database.number("select pg_column_size(task_data) from pooled_tasks"))
                .isEqualTo(10_000);
    }

    @Test
    void aSchemaThatDoesNotExistStopsTheStart() throws Exception {
        Cluster.Node node = cluster.start("quarkus.pooled.durable.schema=nowhere");

        assertThat(node.process.waitFor()).isOne();
        assertThat(node.log()).contains("quarkus.pooled.durable.schema is nowhere, but there is no such schema");
    }

    @Test
    @EnabledIfSystemProperty(named = "test.db", matches = "postgresql")
    void aTableWithoutGrantsIsNotCalledMissing() throws Exception {
        database.createFirstFormat();
        database.execute("drop role if exists without_grants");
        database.execute("create role without_grants login");

        Cluster.Node node = cluster.start(
                "quarkus.datasource.jdbc.url=" + database.url().replace("user=postgres", "user=without_grants"));

        assertThat(node.process.waitFor()).isOne();
        assertThat(node.log()).contains("may not read \"public\".pooled_tasks").doesNotContain("missing");
    }

    @Test
    @DisabledIfSystemProperty(named = "test.db", matches = "postgresql|mariadb")
    void anEmbeddedH2ThatWouldCloseTooSoonIsPointedOut(@TempDir Path folder) throws Exception {
        String url = "quarkus.datasource.jdbc.url=jdbc:h2:" + folder;

        assertThat(cluster.start(url + "/one").await(STARTED).log()).contains("Add ;DB_CLOSE_ON_EXIT=FALSE");
        assertThat(cluster.start(url + "/two;db_close_on_exit=false")
                        .await(STARTED)
                        .log())
                .doesNotContain("DB_CLOSE_ON_EXIT");
    }

    @Test
    void itStartsWhileItsDatabaseIsDownAndSaysSoUntilThatIsUp() throws Exception {
        try (FaultyProxy proxy = new FaultyProxy(database.url())) {
            proxy.refuse(true);
            Cluster.Node node = cluster.start(proxy.setting()).await(STARTED);
            node.tell("note 1").await("note 1 threw").await("HUNG: Pool work cannot claim");

            proxy.refuse(false);

            node.await("Pool work has recovered from HUNG").tell("note 2");
            awaitRuns(1);
        }
    }

    @Test
    void aSilentDatabaseHoldsUpNoMeterAndNoTaskInMemory() throws Exception {
        try (FaultyProxy proxy = new FaultyProxy(database.url())) {
            Cluster.Node node = cluster.start(proxy.setting()).await(STARTED);

            Runnable speak = proxy.silence();

            node.tell("gauge 1").await("gauge 1 returned").tell("inMemory 1").await("ran in memory");
            assertThat(node.log()).as("what a timeout would have logged").doesNotContain("cannot use their database");
            node.await("HUNG: Pool work cannot claim");
            eventually(() ->
                    assertThat(node.log().split("This replica cannot claim")).hasSizeGreaterThan(3));
            speak.run();
            node.tell("note 1");
            awaitRuns(1);
        }
    }

    @Test
    void unusualConnectionSettingsChangeNothing() throws Exception {
        String[] settings =
                switch (Database.KIND) {
                    case "postgresql" ->
                        new String[] {"quarkus.datasource.jdbc.url=" + database.url() + "&prepareThreshold=-1"};
                    case "mariadb" ->
                        new String[] {
                            "quarkus.datasource.jdbc.new-connection-sql=set autocommit = 0, sql_safe_updates = 1"
                        };
                    default -> new String[] {"quarkus.datasource.jdbc.url=" + database.url() + ";MODE=Oracle"};
                };

        Cluster.Node node = cluster.start(settings).tell("note 1").await("note 1 returned");

        eventually(() -> assertThat(cluster.rows()).isZero());
        assertThat(node.log()).doesNotContain("cannot");
    }

    @Test
    void aReplicaThatIsNoWorkerStoresCallsAndRunsOnlyThoseInMemory() throws Exception {
        Cluster.Node web = cluster.start("quarkus.pooled.durable.worker=false");
        web.tell("note 1").tell("inMemory 1").await("ran in memory").process.destroy();
        web.process.waitFor();
        assertThat(database.rows("select version from pooled_tasks")).containsExactly(List.of("1"));

        cluster.start();

        awaitRuns(1);
    }

    @Test
    void storedKeysFollowTheirMethodToAnotherPoolAndItsLimit() throws Exception {
        Cluster.Node old =
                cluster.start("quarkus.pooled.work.paused=true", "quarkus.pooled.work.per-key.max-running=3");
        old.tell("inLine 1")
                .tell("inLine 2")
                .tell("inLine 3")
                .tell("inLine 4")
                .tell("inLine 5")
                .await("inLine 5 returned");
        eventually(() -> assertThat(database.number("select count(*) from pooled_tasks where stage = 'head'"))
                .isEqualTo(3));
        old.process.destroyForcibly().waitFor();
        // The first was running when the old build died, the next is the new build's, and the last has failed.
        database.execute("update pooled_tasks set pool = 'earlier'");
        database.execute("update pooled_pools set pool = 'earlier'");
        database.execute("update pooled_methods set pool = 'earlier', last_seen = 0");
        List<List<String>> ids = database.rows("select task_instance from pooled_tasks order by sequence_number");
        change(ids.get(0), "picked = true, picked_by = 'gone', version = 2");
        change(ids.get(1), "pool = 'work'");
        change(ids.get(4), "stage = 'out', version = 3, last_failure = 0, execution_time = " + Long.MAX_VALUE);

        Cluster.Node node = cluster.start().await("in line 4");

        assertThat(node.log().lines().filter(line -> line.startsWith("in line")))
                .containsExactly("in line 1 of 1", "in line 2 of 1", "in line 3 of 1", "in line 4 of 1");
        eventually(() -> assertThat(
                        database.rows("select pool from pooled_methods union all select pool from pooled_tasks"))
                .containsExactly(List.of("work"), List.of("work")));
    }

    @Test
    @EnabledIfSystemProperty(named = "test.db", matches = "postgresql")
    void noRowChangesPoolsWhileItsKeysAreBeingSettled() throws Exception {
        cluster.start("quarkus.pooled.work.paused=true").tell("inLine 1").await("inLine 1 returned");
        try (Connection settling = DriverManager.getConnection(database.url())) {
            settling.setAutoCommit(false);
            settling.createStatement().execute("select pool from pooled_pools for update");
            database.execute("update pooled_tasks set pool = 'earlier'");
            database.execute("insert into pooled_methods values ('inLine', 'earlier', 0)");

            eventually(() -> assertThat(database.number("select count(*) from pg_locks where not granted"))
                    .isPositive());

            assertThat(database.rows("select pool from pooled_tasks")).containsExactly(List.of("earlier"));
        }
        eventually(
                () -> assertThat(database.rows("select pool from pooled_tasks")).containsExactly(List.of("work")));
    }

    @Test
    void aLockedRowKeepsNoOtherFromChangingPools() throws Exception {
        cluster.start("quarkus.pooled.work.paused=true")
                .tell("inLine 1")
                .tell("inLine 2")
                .tell("inLine 3")
                .await("inLine 3 returned");
        database.execute("update pooled_tasks set pool = 'earlier'");
        String last = database.rows("select task_instance from pooled_tasks order by sequence_number")
                .get(2)
                .get(0);
        try (Connection open = DriverManager.getConnection(database.url())) {
            open.setAutoCommit(false);
            open.createStatement().execute("delete from pooled_tasks where task_instance = '" + last + "'");

            database.execute("insert into pooled_methods values ('inLine', 'earlier', 0)");

            eventually(() -> assertThat(database.rows("select pool from pooled_tasks order by sequence_number"))
                    .containsExactly(List.of("work"), List.of("work"), List.of("earlier")));
        }
    }

    @Test
    void aKeyedTaskThatOtherCodeHasMadeDueStillWaitsForItsKey() throws Exception {
        Cluster.Node paused = cluster.start("quarkus.pooled.work.paused=true");
        paused.tell("inLine 1").tell("inLine 2").await("inLine 2 returned");
        eventually(() -> assertThat(database.number("select count(*) from pooled_tasks where stage = 'head'"))
                .isOne());
        paused.process.destroyForcibly().waitFor();
        // The first waits for a retry, and the second has been retried as the first release does it.
        database.execute(
                "update pooled_tasks set version = 3, execution_time = " + (1L << 59) + " where stage = 'head'");
        database.execute(
                "update pooled_tasks set version = 3, execution_time = 1, stage = 'out' where stage = 'queued'");

        Cluster.Node node = cluster.start();

        eventually(() -> assertThat(database.rows("select stage from pooled_tasks order by sequence_number"))
                .containsExactly(List.of("head"), List.of("queued")));
        database.execute("update pooled_tasks set execution_time = 1 where stage = 'head'");
        assertThat(node.await("in line 2").log()).containsSubsequence("in line 1 of 1", "in line 2 of 1");
    }

    private void change(List<String> id, String assignments) {
        database.execute("update pooled_tasks set " + assignments + " where task_instance = '" + id.get(0) + "'");
    }
}
