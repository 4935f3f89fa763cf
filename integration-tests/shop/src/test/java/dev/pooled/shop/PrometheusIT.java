package dev.pooled.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Checks the manual's rules and dashboard on a real Prometheus that scrapes the shop under load. */
@EnabledIfSystemProperty(named = "prometheus", matches = "true")
class PrometheusIT {

    private static final Path DOCS = Path.of("../../docs/prometheus").toAbsolutePath();
    private static final Pattern LISTENING = Pattern.compile("msg=\"Listening on\" address=(127\\.0\\.0\\.1:\\d+)");

    private final ObjectMapper json = new ObjectMapper();

    @TempDir
    Path folder;

    @Test
    void promtoolAcceptsTheRules() throws IOException, InterruptedException {
        assertThat(start("promtool", "check", "rules", DOCS.resolve("rules.yml").toString())
                        .waitFor())
                .as(this::log)
                .isZero();
    }

    @Test
    void everyQueryOfTheDashboardHasDataAndOverloadRaisesAlerts() throws Exception {
        try (Shop shop = new Shop(folder, Map.of("SHOP_PAYMENT_TIME", "500ms", "SHOP_HOLD", "true"))) {
            Process prometheus = scrape(shop);
            try {
                Shop.eventually(() -> assertThat(log()).containsPattern(LISTENING));
                List<String> queries = new ArrayList<>(
                        json.readTree(DOCS.resolve("dashboard.json").toFile()).findValuesAsText("expr"));
                assertThat(queries).hasSize(17);
                queries.addAll(List.of(
                        "pool:queue_wait_seconds:mean2m{name=\"order\"} > 0",
                        "ALERTS{alertname=\"PoolQueueIsFilling\"}",
                        "ALERTS{alertname=\"PoolIsLosingTasks\"}",
                        "pooled_stored_lag > 0"));

                Shop.eventually(() -> {
                    shop.orders(100);
                    queries.removeIf(this::hasData);
                    assertThat(queries).isEmpty();
                });
            } finally {
                prometheus.destroyForcibly().waitFor();
            }
        }
    }

    @Test
    void theScalingExampleSeesABacklogInTheDatabase() throws Exception {
        Matcher example = Pattern.compile("query: (.*)\\s+threshold: \"(.*)\"")
                .matcher(Files.readString(DOCS.resolveSibling("operations.md")));
        assertThat(example.find()).isTrue();
        try (Shop shop = new Shop(folder, Map.of("SHOP_PAYMENT_TIME", "1h"))) {
            Process prometheus = scrape(shop);
            try {
                Shop.eventually(() -> assertThat(log()).containsPattern(LISTENING));
                shop.orders(40);

                Shop.eventually(() -> assertThat(List.of(
                                example.group(1) + " > " + example.group(2),
                                "pooled_stored_due{name=\"order\"} == 10",
                                "ALERTS{alertname=\"PoolIsStuck\",name=\"order\"}"))
                        .allMatch(this::hasData));
            } finally {
                prometheus.destroyForcibly().waitFor();
            }
        }
    }

    private Process scrape(Shop shop) throws IOException {
        Path config = Files.writeString(folder.resolve("prometheus.yml"), """
                global: {scrape_interval: 250ms, evaluation_interval: 250ms}
                rule_files: ["%s"]
                scrape_configs: [{job_name: shop, metrics_path: /q/metrics, static_configs: [{targets: ["%s"]}]}]
                """.formatted(
                        DOCS.resolve("rules.yml"), shop.address.getAuthority()));
        return start(
                "prometheus",
                "--config.file=" + config,
                "--storage.tsdb.path=" + folder.resolve("data"),
                "--web.listen-address=127.0.0.1:0");
    }

    private boolean hasData(String query) {
        String promQl = query.replace("$pool", "order").replace("$__rate_interval", "1m");
        String address =
                LISTENING.matcher(log()).results().findFirst().orElseThrow().group(1);
        try {
            JsonNode answer = json.readTree(
                    URI.create("http://" + address + "/api/v1/query?query=" + URLEncoder.encode(promQl, UTF_8))
                            .toURL()
                            .openStream());
            return answer.findValues("value").stream()
                    .anyMatch(sample -> !sample.get(1).asText().equals("NaN"));
        } catch (IOException notReadyOrBadQuery) {
            return false;
        }
    }

    private Process start(String... command) throws IOException {
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("tool.log").toFile())
                .start();
    }

    private String log() {
        return org.assertj.core.api.Assertions.contentOf(
                folder.resolve("tool.log").toFile());
    }
}
