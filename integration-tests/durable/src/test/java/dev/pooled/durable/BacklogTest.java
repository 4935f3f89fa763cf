package dev.pooled.durable;

import static dev.pooled.durable.Database.PATIENCE;
import static dev.pooled.durable.Database.eventually;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pool;
import dev.pooled.PoolName;
import dev.pooled.PoolStats;
import dev.pooled.Pooled;
import dev.pooled.TaskPriority;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** While a pool has a backlog, its claims look at fewer rows. With an hour between polls, no poll makes up for one that they miss. */
class BacklogTest {

    private static final int BACKLOG = 1_000;

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClasses(Work.class, Database.class)
                    .addAsResource(new StringAsset(Database.SETTINGS + """
quarkus.hibernate-orm.enabled=false
quarkus.pooled.durable.poll-interval=1h
quarkus.pooled.work.max-size=1
"""), "application.properties"))
            .overrideConfigKey(
                    "quarkus.datasource.jdbc.url", Database.inThisProcess().url());

    @Singleton
    static class Work {

        final List<String> seen = Collections.synchronizedList(new ArrayList<>());
        volatile Runnable meanwhile = () -> {};

        @Pooled(value = "work", durable = true, id = "bulk")
        void bulk(int number) {
            seen.add("bulk " + number);
            if (number == 100) {
                meanwhile.run();
            }
        }

        @Pooled(value = "work", durable = true)
        void other() {
            seen.add("other");
        }

        @Pooled(value = "work", durable = true, priority = TaskPriority.HIGH)
        void urgent() {
            seen.add("urgent");
        }

        @Pooled(value = "work", durable = true, priority = TaskPriority.LOW)
        void whenIdle() {
            seen.add("when idle");
        }
    }

    private final Database database = Database.inThisProcess();

    @Inject
    Work work;

    @PoolName("work")
    Pool pool;

    @BeforeEach
    void clear() {
        database.execute("delete from pooled_tasks");
        work.seen.clear();
    }

    private void workOff(Runnable meanwhile) {
        work.meanwhile = meanwhile;
        pool.pause();
        QuarkusTransaction.requiringNew().run(() -> IntStream.range(0, BACKLOG).forEach(work::bulk));
        pool.resume();
        assertThat(pool.awaitIdle(PATIENCE)).isTrue();
    }

    @Test
    void otherMethodsGetTheirTurnsByPriority() {
        workOff(() -> {
            work.whenIdle();
            work.urgent();
            work.other();
        });

        assertThat(work.seen)
                .hasSize(BACKLOG + 3)
                .doesNotHaveDuplicates()
                .containsSubsequence("urgent", "other", "bulk " + (BACKLOG - 1), "when idle");
    }

    @Test
    void rowsThatAppearBehindTheClaimsRunToo() {
        workOff(() -> database.store("bulk", "work", 1, List.of("{\"arguments\":[-1]}")));

        assertThat(work.seen).hasSize(BACKLOG + 1).doesNotHaveDuplicates().contains("bulk -1");
    }

    @ParameterizedTest
    @CsvSource({"urgent, 10", "other, 30"})
    void lockedRowsDoNotHideTheRestOfTheirMethod(String method, int within) throws SQLException {
        Runnable call = method.equals("urgent") ? work::urgent : work::other;
        pool.pause();
        IntStream.range(0, 15).forEach(i -> call.run());
        List<String> oldest = database.rows("select task_instance from pooled_tasks order by execution_time").stream()
                .limit(5)
                .map(row -> row.get(0))
                .toList();
        QuarkusTransaction.requiringNew().run(() -> IntStream.range(0, within).forEach(work::bulk));

        try (Connection client = database.lock(oldest)) {
            pool.resume();
            eventually(() -> assertThat(work.seen).hasSize(10 + within));
            client.rollback();
        }

        assertThat(work.seen.subList(0, within)).filteredOn(method::equals).hasSize(10);
    }

    @Test
    void theWaitInTheDatabaseCountsAsQueueWait() {
        Metrics.addRegistry(new SimpleMeterRegistry());
        Timer waits =
                Metrics.globalRegistry.get("executor.idle").tag("name", "work").timer();
        double minutesBefore = waits.totalTime(MINUTES);
        PoolStats before = pool.stats();
        pool.pause();
        work.other();
        database.execute("update pooled_tasks set execution_time = execution_time - " + MINUTES.toMicros(60));

        pool.resume();

        assertThat(pool.awaitIdle(PATIENCE)).isTrue();
        assertThat(waits.totalTime(MINUTES) - minutesBefore).isBetween(60.0, 70.0);
        assertThat(pool.stats().submitted()).isEqualTo(before.submitted() + 1);
    }
}
