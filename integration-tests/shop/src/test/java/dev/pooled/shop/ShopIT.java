package dev.pooled.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusIntegrationTest;
import io.quarkus.test.junit.QuarkusTestProfile;
import io.quarkus.test.junit.TestProfile;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The shop as Quarkus's own test support starts it, from the jar or the native executable. */
@QuarkusIntegrationTest
@TestProfile(ShopIT.Settings.class)
class ShopIT {

    @TestHTTPResource
    URI shop;

    @Test
    void anOrderShowsInTheSalesReport() throws Exception {
        HttpRequest order = HttpRequest.newBuilder(shop.resolve("/orders"))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"item\": \"tea\", \"customer\": \"c-1\"}"))
                .build();
        HttpRequest report =
                HttpRequest.newBuilder(shop.resolve("/reports/sales")).build();

        assertThat(send(order).statusCode()).isEqualTo(202);

        Shop.eventually(() -> assertThat(send(report).body()).contains("\"paid\":1"));
    }

    private static HttpResponse<String> send(HttpRequest request) {
        return HttpClient.newHttpClient()
                .sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .join();
    }

    public static class Settings implements QuarkusTestProfile {
        @Override
        public Map<String, String> getConfigOverrides() {
            return Map.of(
                    "quarkus.http.test-port",
                    "0",
                    "shop.database",
                    "./target/shop-" + UUID.randomUUID(),
                    "quarkus.pooled.io.threads",
                    "platform");
        }
    }
}
