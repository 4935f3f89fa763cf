package dev.pooled.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.pooled.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same expectations hold for the jar and for the native executable. */
class FeaturesIT {

    private static final boolean HAS_VIRTUAL_THREADS =
            Shop.EXECUTABLE != null || Runtime.version().feature() >= 21;

    @TempDir
    static Path folder;

    private static Shop shop;
    private static Path reloadFile;

    @BeforeAll
    static void start() throws IOException {
        reloadFile = Files.writeString(folder.resolve("pools.properties"), "");
        Map<String, String> environment = new HashMap<>(Map.of("SHOP_PROBES", "true", "SHOP_PAYMENT_TIME", "0"));
        Stream.of(
                        "PROBE_MAX_SIZE=1",
                        "PROBE_QUEUE_CAPACITY=1",
                        "PROBE_REJECTION_POLICY=custom",
                        "PROBE_TIMED_MAX_SIZE=1",
                        "PROBE_TIMED_QUEUE_TIMEOUT=300ms",
                        "PROBE_TIMED_RUN_TIMEOUT=300ms",
                        "PROBE_TIMED_ALERT_HUNG_AFTER=1ms",
                        "ORDER_MAX_SIZE=11C",
                        "ORDR_CORE_SIZE=1",
                        "IO_THREADS=" + (HAS_VIRTUAL_THREADS ? "virtual" : "platform"),
                        "MONITOR_INTERVAL=20ms",
                        "STATUS_LOG_INTERVAL=1s",
                        "RELOAD_INTERVAL=50ms",
                        "RELOAD_FILE=" + reloadFile)
                .map(setting -> setting.split("=", 2))
                .forEach(setting -> environment.put("QUARKUS_POOLED_" + setting[0], setting[1]));
        shop = new Shop(folder, environment, "-XX:ActiveProcessorCount=3");
        assertThat(shop.get("/probe/idle")).isEqualTo("true");
    }

    @AfterAll
    static void stop() throws InterruptedException {
        shop.close();
    }

    @AfterEach
    void settle() {
        assertThat(shop.get("/probe/idle")).isEqualTo("true");
    }

    private static List<String> probe(String scene) {
        return List.of(shop.get("/probe/" + scene).replaceAll("[\\[\\]\"]", "").split(", ?"));
    }

    @Test
    void everyKindOfMethodRunsOnItsPool() {
        assertThat(probe("return-types")).hasSize(7).allMatch(thread -> thread.startsWith("probe-task-worker-"));
    }

    @ParameterizedTest
    @CsvSource({
        "CALLER_RUNS, pool, caller",
        "ABORT, pool, SATURATED",
        "DISCARD, pool, DISCARDED",
        "DISCARD_OLDEST, DISCARDED, pool",
        "BLOCK, pool, pool"
    })
    void eachPolicy(String policy, String queued, String extra) {
        assertThat(probe("overflow/" + policy)).containsExactly(queued, extra);
    }

    @Test
    void identityAndMdcFollowEachSubscription() {
        assertThat(probe("context/admin")).containsExactly("admin r-admin", "admin r-admin");
        assertThat(probe("context/guest")).containsExactly("ForbiddenException", "ForbiddenException");
    }

    @Test
    void afterCommitWaitsForTheCommit() {
        assertThat(probe("after-commit")).containsExactly("active=0", "task");
    }

    @Test
    void timeoutsFireAndAlertsNameTheHungTask() {
        Shop.eventually(() -> {
            assertThat(probe("timeouts")).containsExactly("EXPIRED", "TimeoutException");
            settle();
            assertThat(shop.log())
                    .contains("HUNG: Pool probe-timed has been running ProbeResource#lambda", "CompletableFuture.join");
        });
    }

    @Test
    void resizeServesQueuedTasks() {
        assertThat(probe("resize")).containsExactly("0", "1", "2");
    }

    @Test
    void virtualThreads() {
        assumeTrue(HAS_VIRTUAL_THREADS);
        assertThat(shop.get("/probe/io-thread")).startsWith("VirtualThread").contains("io-task-worker-1");
    }

    @Test
    void sizesComeFromTheEnvironmentAndTheProcessorsAtLaunch() {
        assertThat(shop.metrics("io")).containsEntry("executor_pool_core_threads", 12.0);
        assertThat(shop.metrics("order")).containsEntry("executor_pool_max_threads", 33.0);
        assertThat(shop.log()).containsPattern("QUARKUS_POOLED_ORDR_CORE_SIZE has no effect.*Did you mean \"order\"");
    }

    @Test
    void limitsFollowTheReloadFileAndShowInTheStatusLog() throws IOException {
        Files.writeString(reloadFile, "quarkus.pooled.analytics.max-size=7\r\n");

        Shop.eventually(() -> assertThat(shop.log())
                .containsPattern("Pool analytics: active=0, threads=\\d, core=2, max=7, queued=0/500"));
    }

    @Test
    void theAdvisorHasCpuTime() {
        Shop.eventually(() ->
                assertThat(shop.get("/probe/advice")).contains("Cap: 3 processors", "quarkus.pooled.cpu.max-size="));
    }

    @Test
    void readinessGivesEachPoolsFigures() {
        assertThat(shop.get("/q/health/ready")).contains("\"name\": \"Pools\"", "\"expensive\": \"active=0, threads=");
    }

    @Test
    void theEndpointGivesEachPoolsTasksAndFailures() {
        assertThat(shop.get("/q/pooled?pool=imports"))
                .contains("\"name\":\"imports\"", "\"unfinished\":{\"RUNNING\":", "\"failures\":[");
    }

    @Test
    void anInvalidOrderIsRefusedBeforeItIsAccepted() {
        assertThat(shop.post("/orders", "{\"item\": \"tea\"}").join()).isEqualTo(400);
    }

    @Test
    void aDurableTaskGetsItsArgumentsAndItsCallerBack() {
        assertThat(shop.get("/probe/durable"))
                .isEqualTo(
                        "admin Page[items=[Item[name=tea, day=1970-01-01]]] [1] {Shelf[room=b, number=2]=kept} null PT0.001S");
    }

    @Test
    void metersAreExactAfterAKnownLoad() {
        for (int i = 0; i < 12; i++) {
            assertThat(shop.orders(1)).isEqualTo(1);
            settle();
        }

        String method = "{class=\"dev.pooled.shop.Orders\",method=\"place\"}";
        Map<String, Double> expected = new HashMap<>(Map.of(
                "executor_active_threads", 0.0,
                "executor_queued_tasks", 0.0,
                "executor_queue_remaining_tasks", 60.0,
                "executor_completed_tasks_total", 12.0,
                "executor_pool_size_threads", 1.0,
                "executor_pool_core_threads", 10.0,
                "executor_pool_max_threads", 33.0,
                "pooled_caller_runs_total", 0.0));
        Stream.of(
                        "pooled_pending_stages",
                        "pooled_paused",
                        "pooled_retries_total",
                        "pooled_stored_lag",
                        "pooled_stored_due")
                .forEach(meter -> expected.put(meter, 0.0));
        Stream.of("waiting", "running", "failed")
                .forEach(state -> expected.put("pooled_stored{state=\"" + state + "\"}", 0.0));
        Stream.of("failed", "rejected", "discarded", "expired", "timed_out", "abandoned")
                .forEach(outcome -> expected.put(
                        "pooled_method_failures_total" + method.replace("}", ",outcome=\"" + outcome + "\"}"), 0.0));
        for (Outcome outcome : Outcome.values()) {
            expected.put(
                    "pooled_tasks_total{outcome=\"" + outcome.name().toLowerCase(Locale.ROOT) + "\"}",
                    outcome == Outcome.SUCCEEDED ? 12.0 : 0.0);
        }
        Map<String, Double> actual = new HashMap<>(shop.metrics("order"));
        for (String timer :
                List.of("executor_seconds_%s", "executor_idle_seconds_%s", "pooled_method_seconds_%s" + method)) {
            expected.put(timer.formatted("count"), 12.0);
            assertThat(actual.remove(timer.formatted("max")))
                    .isPositive()
                    .isLessThan(actual.remove(timer.formatted("sum")));
        }
        assertThat(actual).isEqualTo(expected);
    }
}
