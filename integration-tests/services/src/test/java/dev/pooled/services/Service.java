package dev.pooled.services;

import io.quarkus.test.QuarkusProdModeTest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.jboss.shrinkwrap.api.asset.StringAsset;

/** Packaged applications that run as processes, and are stopped with SIGTERM. */
final class Service {

    static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final Pattern LISTENING = Pattern.compile("Listening on: (http://127\\.0\\.0\\.1:\\d+)");

    private Service() {}

    /** The test starts it. */
    static QuarkusProdModeTest of(String properties, Class<?>... classes) {
        return new QuarkusProdModeTest()
                .withApplicationRoot(jar -> jar.addClasses(classes)
                        .addClass(Shutdown.class)
                        .addAsResource(
                                new StringAsset("quarkus.http.host=127.0.0.1\n" + properties),
                                "application.properties"))
                .setJVMArgs(List.of("-XX:TieredStopAtLevel=1"));
    }

    static URI start(QuarkusProdModeTest service, Path log, Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.put("quarkus.http.port", "0");
        all.put("quarkus.log.file.enabled", "true");
        all.put("quarkus.log.file.path", log.toString());
        service.setRuntimeProperties(all).start();
        return URI.create(LISTENING
                .matcher(service.getStartupConsoleOutput())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }

    static HttpResponse<String> get(URI address) {
        return HTTP.sendAsync(
                        HttpRequest.newBuilder(address).timeout(PATIENCE).build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    static void eventually(Runnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE)
                .untilAsserted(assertion::run);
    }

    static String read(Path log) {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
