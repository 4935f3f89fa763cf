package dev.pooled.operations;

import io.quarkus.test.QuarkusDevModeTest;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.apache.curator.test.InstanceSpec;
import org.jboss.shrinkwrap.api.asset.StringAsset;

/** The {@link Kitchen} in dev mode. */
final class DevApplication {

    private final int port = InstanceSpec.getRandomPort();
    private final HttpClient http = HttpClient.newHttpClient();

    /** A pool that would wait an hour lets a reload go through only if dev mode cuts that short. */
    QuarkusDevModeTest extension(String settings) {
        return new QuarkusDevModeTest()
                .withApplicationRoot(jar -> jar.addClass(Kitchen.class)
                        .addAsResource(
                                new StringAsset(Kitchen.SETTINGS
                                        + "quarkus.pooled.orders.shutdown.timeout=1h\nquarkus.http.port=" + port + "\n"
                                        + settings),
                                "application.properties"));
    }

    String url(String path) {
        return "http://127.0.0.1:" + port + path;
    }

    String get(String path) throws IOException, InterruptedException {
        return http.send(HttpRequest.newBuilder(URI.create(url(path))).build(), HttpResponse.BodyHandlers.ofString())
                .body();
    }
}
