package dev.pooled.shop;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** The packaged shop as a process of its own: the native executable if one was built, or else the jar. */
final class Shop implements AutoCloseable {

    static final String EXECUTABLE = System.getProperty("native.image.path");

    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final Pattern LISTENING = Pattern.compile("Listening on: (http://127\\.0\\.0\\.1:\\d+)");

    final URI address;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Path database;
    private final Path log;
    private final Process process;

    /** Starts a shop whose database is in {@code folder}. */
    Shop(Path folder, Map<String, String> environment, String... options) throws IOException {
        database = folder.toAbsolutePath().resolve("shop");
        log = Files.createTempFile(folder, "shop", ".log");
        ProcessBuilder builder =
                new ProcessBuilder(command(options)).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().put("QUARKUS_HTTP_PORT", "0");
        builder.environment().put("SHOP_DATABASE", database.toString());
        builder.environment().putAll(environment);
        process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        eventually(
                () -> assertThat(!process.isAlive() || LISTENING.matcher(log()).find())
                        .isTrue());
        address = URI.create(LISTENING
                .matcher(log())
                .results()
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(log()))
                .group(1));
    }

    private static List<String> command(String... options) {
        List<String> command = new ArrayList<>(List.of(options));
        if (EXECUTABLE == null) {
            command.add(
                    0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
            command.addAll(List.of("-XX:TieredStopAtLevel=1", "-jar", "target/quarkus-app/quarkus-run.jar"));
        } else {
            command.add(0, EXECUTABLE);
        }
        return command;
    }

    static void eventually(Runnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE)
                .untilAsserted(assertion::run);
    }

    CompletableFuture<Integer> order() {
        return post("/orders", "{\"item\": \"tea\", \"customer\": \"c-1\"}");
    }

    /** Places orders one after the other, and returns how many were accepted. */
    long orders(int count) {
        return Stream.generate(this::order)
                .limit(count)
                .map(CompletableFuture::join)
                .filter(status -> status == 202)
                .count();
    }

    CompletableFuture<Integer> post(String path, String json) {
        return send(request(path)
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(json)))
                .thenApply(HttpResponse::statusCode);
    }

    HttpResponse<String> send(String method, String path, String text) {
        return send(request(path)
                        .header("Content-Type", "text/plain")
                        .method(method, HttpRequest.BodyPublishers.ofString(text)))
                .join();
    }

    CompletableFuture<HttpResponse<String>> fetch(String path) {
        return send(request(path));
    }

    String get(String path) {
        HttpResponse<String> response = fetch(path).join();
        assertThat(response.statusCode())
                .as(() -> path + ": " + response.body() + "\n" + log())
                .isEqualTo(200);
        return response.body();
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(address.resolve(path)).timeout(PATIENCE);
    }

    private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
        return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    /** One pool's series, each without its {@code name} label. */
    Map<String, Double> metrics(String pool) {
        String label = "name=\"" + pool + "\"";
        return get("/q/metrics")
                .lines()
                .filter(line -> line.contains(label))
                .map(line -> line.replaceFirst("\\{" + label + "}|," + label + "|" + label + ",", "")
                        .split(" "))
                .collect(Collectors.toMap(series -> series[0], series -> Double.valueOf(series[1])));
    }

    String log() {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGTERM and waits for the exit. */
    void terminate() throws InterruptedException {
        process.destroy();
        assertThat(process.waitFor(PATIENCE.toSeconds(), SECONDS)).as(this::log).isTrue();
    }

    /** Counts in the database's file, which is free once the shop has exited. */
    long rows(String table) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:" + database + ";IFEXISTS=TRUE");
                ResultSet count = connection.createStatement().executeQuery("select count(*) from " + table)) {
            count.next();
            return count.getLong(1);
        }
    }

    @Override
    public void close() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }
}
