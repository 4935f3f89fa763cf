package dev.pooled.extensions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pools;
import io.quarkus.test.common.http.TestHTTPResource;
import jakarta.inject.Inject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;

/** What the tests share: requests as a user, and pools that are held up. */
abstract class Harness {

    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @TestHTTPResource
    URI root;

    @Inject
    Pools pools;

    private CompletableFuture<Void> gate = new CompletableFuture<>();

    /** Occupies a pool's thread until {@link #release}. */
    void holdUp(String pool) {
        pools.get(pool).execute(gate::join);
    }

    @AfterEach
    void release() {
        open();
        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
    }

    void open() {
        gate.complete(null);
        gate = new CompletableFuture<>();
    }

    CompletableFuture<HttpResponse<String>> get(String path, String user) {
        String credentials = Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8));
        return HTTP.sendAsync(
                HttpRequest.newBuilder(root.resolve(path))
                        .header("Authorization", "Basic " + credentials)
                        .header("Tenant", user + "-ltd")
                        .timeout(PATIENCE)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    static void eventually(Runnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(5))
                .atMost(PATIENCE)
                .untilAsserted(assertion::run);
    }

    static String thread() {
        return Thread.currentThread().getName();
    }
}
