package dev.pooled.deployment.limits;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusProdModeTest;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each {@link Scenarios scenario} in a packaged application with a heap of 128 MB. */
class SmallHeapTest {

    @RegisterExtension
    static final QuarkusProdModeTest APP = new QuarkusProdModeTest()
            .withApplicationRoot(jar -> jar.addClasses(Scenarios.class, WaitGraph.class, Work.class)
                    .addAsResource(new StringAsset("""
                            quarkus.pooled.audit=off
                            quarkus.pooled.monitor-interval=200ms
                            quarkus.pooled.one.max-size=1
                            quarkus.pooled.small.core-size=1
                            quarkus.pooled.small.max-size=3
                            quarkus.pooled.small.queue-capacity=4
                            quarkus.pooled.expiring.max-size=1
                            quarkus.pooled.expiring.queue-capacity=2000
                            quarkus.pooled.expiring.queue-timeout=100ms
                            quarkus.pooled.expiring.rejection-policy=discard-oldest
                            quarkus.pooled.timed.max-size=4
                            quarkus.pooled.timed.run-timeout=100ms
                            quarkus.pooled.virtual.max-size=4
                            quarkus.pooled.virtual.queue-timeout=5ms
                            quarkus.pooled.virtual.run-timeout=10s
                            """), "application.properties"))
            .setExpectExit(true);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "waitGraphs",
                "selfCalls",
                "manyKeys",
                "manyItems",
                "failures",
                "failingAlternatives",
                "stuckCallbacks",
                "endlessStages",
                "stackOverflows",
                "fullHeap"
            })
    void survives(String scenario) {
        assertThat(run(scenario)).contains(scenario + " passed");
    }

    @Test
    void aTaskThatExitsIsNotWaitedFor() {
        // The drain would wait for ever.
        String log = run("exit", "-Dquarkus.pooled.common.shutdown.timeout=1h");

        assertThat(log).contains("the queued task ran", "Pool common abandoned 1 unfinished tasks");
        assertThat(APP.getExitCode()).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"waitGraphs", "virtualThreads"})
    @EnabledForJreRange(minVersion = 21, maxVersion = 25)
    void survivesOnVirtualThreadsThatMonitorsPin(String scenario) {
        String log = run(
                scenario,
                "-XX:+UnlockExperimentalVMOptions",
                "-XX:LockingMode=1",
                "-Djdk.virtualThreadScheduler.maxPoolSize=2",
                "-Dquarkus.pooled.small.threads=virtual",
                "-Dquarkus.pooled.virtual.threads=virtual");

        assertThat(log).contains(scenario + " passed");
    }

    private static String run(String scenario, String... options) {
        APP.stop();
        APP.setJVMArgs(Stream.concat(Stream.of("-Xmx128m", "-XX:+UseSerialGC"), Stream.of(options))
                .toList());
        APP.setCommandLineParameters(scenario);
        APP.start();
        return APP.getStartupConsoleOutput();
    }
}
