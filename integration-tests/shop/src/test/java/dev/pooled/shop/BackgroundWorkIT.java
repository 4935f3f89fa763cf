package dev.pooled.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shop's webhooks and imports. */
class BackgroundWorkIT {

    @TempDir
    Path folder;

    private Shop shop;

    @AfterEach
    void stop() throws InterruptedException {
        shop.close();
    }

    @Test
    void eachCustomersWebhooksArriveInOrderThroughRefusalsAndADeploy() throws Exception {
        List<String> events = IntStream.range(0, 20).mapToObj(i -> "event-" + i).toList();
        shop = new Shop(folder, Map.of());
        shop.send("POST", "/customers/ann/events", "rude");
        events.forEach(event -> Stream.of("ann", "bob")
                .forEach(customer -> shop.send("POST", "/customers/" + customer + "/events", event)));
        shop.terminate();
        String before = shop.log();

        shop = new Shop(folder, Map.of());

        for (String customer : List.of("ann", "bob")) {
            Shop.eventually(() -> assertThat(Pattern.compile("The partner got (.+) for /" + customer)
                            .matcher(before + shop.log())
                            .results())
                    .map(line -> line.group(1))
                    .isEqualTo(events));
        }
        assertThat(Stream.of("ann", "bob")
                        .map(customer -> shop.send("POST", "/customers/" + customer + "/events/retries", "")
                                .body()))
                .containsExactly("1", "0");
    }

    @Test
    void inMemoryEachCustomersEventsArriveInOrderThoughThePartnerFailsAndTheShopStops() throws Exception {
        shop = new Shop(
                folder,
                Map.of(
                        "QUARKUS_POOLED_EVENTS_PER_KEY_RATE_LIMIT",
                        "20/s",
                        "QUARKUS_POOLED_EVENTS_RETRY_DELAY",
                        "100ms"));
        List<String> events = IntStream.range(0, 20).mapToObj(i -> "event-" + i).toList();
        for (String event : events) {
            for (String customer : List.of("ann", "bob")) {
                assertThat(shop.send("POST", "/probe/customers/" + customer + "/events", event)
                                .statusCode())
                        .isEqualTo(202);
            }
        }
        Shop.eventually(() ->
                assertThat(shop.metrics("events").get("pooled_retries_total")).isPositive());
        assertThat(shop.metrics("events")).containsEntry("pooled_paused", 0.0);

        shop.terminate();

        for (String customer : List.of("ann", "bob")) {
            assertThat(Pattern.compile("The partner got (.+) for /" + customer)
                            .matcher(shop.log())
                            .results())
                    .map(line -> line.group(1))
                    .isEqualTo(events);
        }
    }

    @Test
    void anEventThatHasNoRoomIsRefusedAndCounted() throws IOException {
        shop = new Shop(
                folder,
                Map.of(
                        "QUARKUS_POOLED_EVENTS_REJECTION_POLICY",
                        "abort",
                        "QUARKUS_POOLED_EVENTS_PAUSED",
                        "true",
                        "QUARKUS_POOLED_EVENTS_PER_KEY_QUEUE_CAPACITY",
                        "1"));

        assertThat(Stream.of("ann", "ann", "bob")
                        .map(customer -> shop.send("POST", "/probe/customers/" + customer + "/events", "event")
                                .statusCode()))
                .containsExactly(202, 503, 202);
        assertThat(shop.metrics("events"))
                .containsEntry("pooled_paused", 1.0)
                .containsEntry(
                        "pooled_method_failures_total{class=\"dev.pooled.shop.probes.InMemoryEvents\",method=\"deliver\",outcome=\"rejected\"}",
                        1.0);
    }

    @Test
    void aPasswordResetGoesBeforeTheConfirmations() throws IOException {
        Path settings = Files.writeString(
                folder.resolve("pools.properties"),
                "quarkus.pooled.email.paused=true\nquarkus.pooled.email.max-size=1\nquarkus.pooled.email.core-size=1");
        shop = new Shop(
                folder,
                Map.of(
                        "QUARKUS_POOLED_RELOAD_FILE",
                        settings.toString(),
                        "QUARKUS_POOLED_RELOAD_INTERVAL",
                        "50ms",
                        "SHOP_PAYMENT_TIME",
                        "0"));
        shop.orders(3);
        Shop.eventually(() -> assertThat(shop.metrics("email")).containsEntry("pooled_stored{state=\"waiting\"}", 3.0));
        shop.send("POST", "/password-resets/ann", "");

        Files.writeString(settings, Files.readString(settings).replace("true", "false"));

        Shop.eventually(() -> assertThat(shop.log().lines().filter(line -> line.contains("Sent ")))
                .hasSize(4)
                .first()
                .asString()
                .contains("reset the password"));
    }

    @Test
    void anImportReportsItsProgressAndWhatWentWrong() throws IOException {
        shop = new Shop(folder, Map.of());

        expect(
                start("\uFEFFCustomer, Item\r\n" + "ann,\"tea, green\"\r\n".repeat(2_000) + "\r\n"),
                "{\"stored\":2000,\"state\":\"done\"}");
        expect(start("item,customer\ntea,"), "failed: Row 1: An order needs an item and a customer");
        expect(start("item\ntea"), "customer not found");
    }

    @Test
    void anImportCanBeCancelled() throws IOException {
        shop = new Shop(folder, Map.of("QUARKUS_POOLED_IMPORTS_RATE_LIMIT", "1/h"));
        String location = start("item,customer\n" + "tea,ann\n".repeat(1_000));
        expect(location, "\"state\":\"running\"");

        assertThat(shop.send("DELETE", location, "").statusCode()).isEqualTo(204);

        expect(location, "\"state\":\"cancelled\"");
    }

    private String start(String csv) {
        HttpResponse<String> accepted = shop.send("POST", "/imports", csv);
        assertThat(accepted.statusCode()).isEqualTo(202);
        return accepted.headers().firstValue("Location").orElseThrow();
    }

    private void expect(String location, String progress) {
        Shop.eventually(() -> assertThat(shop.get(location)).contains(progress));
    }
}
