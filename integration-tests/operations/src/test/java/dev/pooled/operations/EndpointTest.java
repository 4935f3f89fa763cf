package dev.pooled.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusProdModeTest;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.apache.curator.test.InstanceSpec;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndpointTest {

    private static final int PORT = InstanceSpec.getRandomPort();
    private static final int MANAGEMENT_PORT = InstanceSpec.getRandomPort();

    @RegisterExtension
    static final QuarkusProdModeTest APP = new QuarkusProdModeTest()
            .withApplicationRoot(jar -> jar.addClass(Kitchen.class)
                    .addAsResource(
                            new StringAsset(Kitchen.SETTINGS + """
        quarkus.management.enabled=true
        quarkus.management.host=127.0.0.1
        quarkus.management.port=%d
        quarkus.pooled.endpoint-enabled=true
        quarkus.pooled.orders.shutdown.timeout=0
        """.formatted(MANAGEMENT_PORT)),
                            "application.properties"))
            .setRuntimeProperties(Map.of("quarkus.http.port", String.valueOf(PORT)))
            .setRun(true);

    private static HttpResponse<String> send(String method, int port, String path)
            throws IOException, InterruptedException {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                                .method(method, HttpRequest.BodyPublishers.noBody())
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void listsTasksAndFailuresWithNoArgumentOrKey() throws Exception {
        send("GET", PORT, "/burn");
        send("GET", PORT, "/queue");

        Waiting.eventually(() -> {
            HttpResponse<String> response = send("GET", MANAGEMENT_PORT, "/q/pooled?pool=orders&limit=2");
            JsonObject pool =
                    new JsonObject(response.body()).getJsonArray("pools").getJsonObject(0);

            assertThat(response.headers().firstValue("Content-Type")).contains("application/json");
            assertThat(response.body()).doesNotContain("table");
            assertThat(pool.getJsonObject("unfinished").getInteger("QUEUED")).isEqualTo(25);
            assertThat(pool.getJsonArray("tasks")).hasSize(3);
            assertThat(pool.getJsonArray("tasks").getJsonObject(0).encode())
                    .contains(
                            "Kitchen#serve(String)", "\"mdc\":{\"guest\":\"<b id=injected>\"}", "CountDownLatch.await");
            assertThat(pool.getJsonArray("failures").getJsonObject(0).encode())
                    .contains("Kitchen#cook(String)", "\"count\":5", "burnt");
        });
    }

    @Test
    void countsStoredTasksByStateAndMethod() throws Exception {
        send("GET", PORT, "/bake?count=5");
        send("GET", PORT, "/bake?count=1&days=1");

        Waiting.eventually(
                () -> assertThat(send("GET", MANAGEMENT_PORT, "/q/pooled?pool=ovens")
                                .body())
                        .contains(
                                "\"submitted\":2",
                                "\"due\":3",
                                "{\"method\":\"Kitchen#bake(Duration)\",\"id\":\"dev.pooled.operations.Kitchen#bake\",\"states\":{\"WAITING\":4,\"RUNNING\":2,\"FAILED\":0}}"));
    }

    @ParameterizedTest
    @CsvSource({
        "GET, ?limit=1001, 400, from 0 to 1000",
        "GET, ?limit=-1, 400, from 0 to 1000",
        "GET, ?pool=none, 404, orders",
        "POST, '', 405, read-only"
    })
    void refusesWithTheReason(String method, String query, int status, String reason) throws Exception {
        HttpResponse<String> response = send(method, MANAGEMENT_PORT, "/q/pooled" + query);

        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.body()).contains(reason);
    }

    @Test
    void isNotOnTheApplicationsPort() throws Exception {
        assertThat(send("GET", PORT, "/q/pooled").statusCode()).isEqualTo(404);
    }
}
