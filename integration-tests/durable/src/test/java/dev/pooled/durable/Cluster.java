package dev.pooled.durable;

import static dev.pooled.durable.Database.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.ProdModeTestResults;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.h2.tools.Server;

/** Packaged applications as processes of their own, and the database server that they share. */
final class Cluster implements AutoCloseable {

    static final int THREADS = 4;

    static final String SETTINGS = Database.SETTINGS + """
            quarkus.http.port=0
            quarkus.otel.enabled=false
            quarkus.datasource.jdbc.validate-on-borrow=true
            quarkus.pooled.work.max-size=%d
            quarkus.pooled.work.shutdown.timeout=3s
            quarkus.pooled.work.retry.delay=20ms
            quarkus.pooled.work.retry.max-delay=500ms
            quarkus.pooled.durable.recover-after=4s
            """.formatted(THREADS);

    /** One process, and all that it has printed. */
    static final class Node {

        final Process process;
        private final Path log;

        private Node(ProcessBuilder command) throws IOException {
            log = Files.createTempFile(Files.createDirectories(Path.of("target/replicas")), "replica", ".log");
            process = command.redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
        }

        String log() {
            try {
                return new String(Files.readAllBytes(log), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        Node await(String text) {
            eventually(() -> assertThat(log()).contains(text));
            return this;
        }

        Node tell(String line) throws IOException {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
            return this;
        }

        void signal(String name) {
            run("kill -" + name + " " + process.pid());
        }
    }

    final Database database;
    final List<Node> nodes = new CopyOnWriteArrayList<>();

    private final Path jar;
    private Server h2;

    Cluster(ProdModeTestResults built) throws SQLException {
        this(built, System.getProperty("test.db.url"));
    }

    /** With no URL, it starts an H2 server. */
    Cluster(ProdModeTestResults built, String url) throws SQLException {
        jar = built.getResults().get(0).getPath();
        if (url == null) {
            System.setProperty("h2.bindAddress", "127.0.0.1");
            startH2(0);
        }
        database = new Database(
                url == null ? "jdbc:h2:tcp://127.0.0.1:" + h2.getPort() + "/mem:replicas;DB_CLOSE_DELAY=-1" : url);
        database.dropTables();
    }

    private void startH2(int port) throws SQLException {
        h2 = Server.createTcpServer("-tcpPort", String.valueOf(port), "-ifNotExists")
                .start();
    }

    /** Each setting is {@code key=value}. */
    Node start(String... settings) throws IOException {
        return start(List.of(), jar, settings);
    }

    Node startUnder(List<String> wrapper, String... settings) throws IOException {
        return start(wrapper, jar, settings);
    }

    Node start(List<String> wrapper, Path application, String... settings) throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(
                "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dquarkus.datasource.jdbc.url=" + database.url()));
        Stream.of(settings).forEach(setting -> command.add("-D" + setting));
        command.addAll(List.of("-jar", application.toString()));
        Node node = new Node(new ProcessBuilder(command));
        nodes.add(node);
        return node;
    }

    long rows() {
        return database.number("select count(*) from pooled_tasks");
    }

    /** H2's data stays in memory, while its server drops all connections. */
    void restartDatabase() throws SQLException {
        if (h2 == null) {
            run(System.getProperty("test.db.restart"));
        } else {
            h2.stop();
            startH2(h2.getPort());
        }
    }

    static void run(String command) {
        try {
            Process shell = new ProcessBuilder("bash", "-c", command)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            assertThat(shell.waitFor()).as(command).isZero();
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void close() throws InterruptedException {
        for (Node node : nodes) {
            node.process.descendants().forEach(ProcessHandle::destroyForcibly);
            node.process.destroyForcibly().waitFor();
        }
        database.dropTables();
        if (h2 != null) {
            h2.stop();
        }
    }
}
