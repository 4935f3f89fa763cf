package dev.pooled.services;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.quarkus.test.QuarkusProdModeTest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class SigtermTest {

    @RegisterExtension
    static final QuarkusProdModeTest APP = Service.of("""
            quarkus.pooled.sending.max-size=4
            quarkus.pooled.sending.queue-capacity=300
            quarkus.pooled.waiting.max-size=2
            """, Deliveries.class);

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Map<String, Integer> delivered = new ConcurrentHashMap<>();
    private HttpServer partner;

    private Path log;

    @BeforeEach
    void chooseLog(@TempDir Path folder) {
        log = folder.resolve("service.log");
    }

    @BeforeEach
    void startPartner() throws IOException {
        partner = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        partner.createContext("/", exchange -> {
            delivered.merge(exchange.getRequestURI().getPath(), 1, Integer::sum);
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        partner.start();
    }

    @AfterEach
    void stopPartner() {
        partner.stop(0);
    }

    @Test
    void allAcceptedWorkIsDoneWithItsClientsAndUploadsAndNoError() {
        URI service = Service.start(
                APP,
                log,
                Map.of(
                        "quarkus.rest-client.partner.url",
                        "http://127.0.0.1:" + partner.getAddress().getPort()));
        send(HttpRequest.newBuilder(service.resolve("/queue"))).join();
        // The client would send a GET again when its connection closes.
        for (int i = 0; i < 5; i++) {
            send(HttpRequest.newBuilder(service.resolve("/stage")).POST(HttpRequest.BodyPublishers.noBody()));
            send(HttpRequest.newBuilder(service.resolve("/uni")).POST(HttpRequest.BodyPublishers.noBody()));
        }
        send(
                HttpRequest.newBuilder(service.resolve("/upload"))
                        .header("Content-Type", "multipart/form-data; boundary=b")
                        .POST(
                                HttpRequest.BodyPublishers.ofString(
                                        "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"f\"\r\n\r\nupload\r\n--b--\r\n")));
        Service.eventually(() -> assertThat(send(HttpRequest.newBuilder(service.resolve("/accepted")))
                        .join()
                        .body())
                .isEqualTo("11"));

        APP.stop();

        assertThat(Service.read(log))
                .contains("waiting: 11 succeeded", "The scheduler is running: false")
                .doesNotContain("ERROR");
        assertThat(delivered)
                .isEqualTo(Map.of(
                        "/first",
                        1,
                        "/injected",
                        100,
                        "/built",
                        100,
                        "/web",
                        100,
                        "/stage",
                        5,
                        "/uni",
                        5,
                        "/upload",
                        1));
    }

    private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
        return http.sendAsync(request.timeout(Service.PATIENCE).build(), HttpResponse.BodyHandlers.ofString());
    }
}
