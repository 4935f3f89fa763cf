package dev.pooled.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Shows that the benchmarks work. It says nothing about speed. */
class SuitesIT {

    @Test
    void everyContenderAndInterfaceGetsARow() throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(List.of(
                java,
                "-Djmh.ignoreLock=true",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                "target/benchmarks-runner.jar",
                Suites.class.getName()));
        command.addAll(
                List.of("tiny,interfaces -f 0 -wi 0 -i 1 -r 10ms -v SILENT -e fourCallers -p pool=common".split(" ")));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();

        String output = new String(process.getInputStream().readAllBytes(), UTF_8);

        assertThat(process.waitFor()).as(output).isZero();
        for (Contender contender : Contender.values()) {
            assertThat(output).contains("| burst, common | " + contender.title + " | ");
        }
        assertThat(output).contains("| uni | `@Pooled` | ", "| call, DISCARD_OLDEST | `@Pooled` | ");
    }

    @Test
    void aTaskThatRanOnItsCallerRefusesTheRun() {
        assertThatIllegalStateException()
                .isThrownBy(() -> new Caller().burst(1, i -> completedFuture(Thread.currentThread())));
    }
}
