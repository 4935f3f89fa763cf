package dev.pooled.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Shows that the benchmarks work. It says nothing about speed. */
class SuitesIT {

    @Test
    void everyContenderAndInterfaceGetsARow() throws IOException, InterruptedException {
        String output = run(
                "tiny,interfaces,ordered,retries,map -e fourCallers|100000|Waiting -p pool=common -p skew=0.7 -p millis=1");

        for (Contender contender : EnumSet.range(Contender.POOLED, Contender.MUTINY)) {
            assertThat(output).contains(" | " + contender.title + " | ");
        }
        assertThat(output)
                .contains("| uni | `@Pooled` | ", "| call, DISCARD_OLDEST | `@Pooled` | ", "| retried, 1 | Spring");
    }

    /** JobRunr is left out, since it takes many seconds to start a task. */
    @Test
    @EnabledIfSystemProperty(named = "test.db", matches = "postgresql")
    void storedTasksGetTheirRows() throws IOException, InterruptedException {
        assertThat(run("durable -e backlog -p contender=POOLED,QUARTZ,DB_SCHEDULER"))
                .contains("| storeToStart | `@Pooled` | ", "| storeToStart | Quartz", "| storeToStart | db-scheduler");
    }

    private static String run(String arguments) throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(List.of(
                java,
                "-Djmh.ignoreLock=true",
                "-XX:TieredStopAtLevel=1",
                "-Dtest.db.url=" + System.getProperty("test.db.url", ""),
                "-cp",
                "target/benchmarks-runner.jar",
                Suites.class.getName()));
        command.addAll(List.of((arguments + " -f 0 -wi 0 -i 1 -r 10ms -v SILENT").split(" ")));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();

        String output = new String(process.getInputStream().readAllBytes(), UTF_8);

        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    @Test
    void aTaskThatRanOnItsCallerRefusesTheRun() {
        assertThatIllegalStateException()
                .isThrownBy(() -> new Caller().burst(1, i -> completedFuture(Thread.currentThread())));
    }
}
