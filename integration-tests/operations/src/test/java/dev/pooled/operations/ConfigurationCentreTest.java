package dev.pooled.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.maven.dependency.Dependency;
import io.quarkus.test.ProdBuildResults;
import io.quarkus.test.ProdModeTestResults;
import io.quarkus.test.QuarkusProdModeTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class ConfigurationCentreTest {

    private static final String KEY = "/shop/quarkus.pooled.common.max-size";

    /** The source insists on its server while the application is built, too. */
    @AutoClose
    static final TestingServer CENTRE = startCentre();

    @RegisterExtension
    static final QuarkusProdModeTest APP = new QuarkusProdModeTest()
            .withApplicationRoot(jar -> jar.addClass(Console.class))
            .overrideConfigKey("io.smallrye.configsource.zookeeper.url", CENTRE.getConnectString())
            .overrideConfigKey("io.smallrye.configsource.zookeeper.applicationId", "shop")
            .setForcedDependencies(
                    List.of(Dependency.of("io.smallrye.config", "smallrye-config-source-zookeeper", "3.16.0")));

    @ProdBuildResults
    ProdModeTestResults build;

    @TempDir
    Path folder;

    private final List<Process> instances = new ArrayList<>();

    @AfterEach
    void stop() {
        instances.forEach(Process::destroyForcibly);
    }

    @Test
    void twoInstancesFollowOneChangeAndOutliveTheCentre() throws Exception {
        try (ZooKeeper client = new ZooKeeper(CENTRE.getConnectString(), 30_000, event -> {})) {
            client.create("/shop", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
            client.create(KEY, "40".getBytes(UTF_8), ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
            start();
            start();
            expectFromBoth("Dev UI beans: 0");

            client.setData(KEY, "5".getBytes(UTF_8), -1);
            expectFromBoth("Pool common was resized from core=30, max=40, queue=60 to core=5, max=5, queue=60");

            CENTRE.stop();
            for (Process instance : instances) {
                instance.getOutputStream().write("task\nhang\n".getBytes(UTF_8));
                instance.getOutputStream().flush();
            }
            expectFromBoth("Ran task", "HUNG: Pool common", "slow or down");
            assertThat(List.of(log(0), log(1)))
                    .allSatisfy(log -> assertThat(log).containsOnlyOnce("was resized"));
        }
    }

    private static TestingServer startCentre() {
        try {
            return new TestingServer(
                    new InstanceSpec(
                            null, -1, -1, -1, true, -1, -1, -1, Map.of("clientPortAddress", "127.0.0.1"), "127.0.0.1"),
                    true);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private void start() throws IOException {
        instances.add(new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dcurator-default-connection-timeout=1000",
                        "-Dquarkus.http.host-enabled=false",
                        "-Dquarkus.pooled.reload-interval=100ms",
                        "-Dquarkus.pooled.monitor-interval=100ms",
                        "-Dquarkus.pooled.common.alert.hung-after=1ms",
                        "-jar",
                        build.getBuiltArtifactPath().toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(instances.size() + ".log").toFile())
                .start());
    }

    private void expectFromBoth(String... lines) {
        Waiting.eventually(() -> assertThat(List.of(log(0), log(1)))
                .allSatisfy(log -> assertThat(log).contains(lines)));
    }

    private String log(int instance) throws IOException {
        return Files.readString(folder.resolve(instance + ".log"));
    }
}
