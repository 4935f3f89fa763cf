package dev.pooled.benchmarks;

import dev.pooled.DurableTasks;
import dev.pooled.StoredTask;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A backlog of tasks that wait 20 ms, for processes that have five threads each. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class Replicas {

    static final Runnable TASK = Jobs.waiting(Duration.ofMillis(20));

    private static final String POOL = "stored-for-replicas";
    private static final int TASKS = 1_000;

    @Param({"1", "8"})
    public int replicas;

    @Param({"0", "1000"})
    public int keys;

    private final List<Process> processes = new ArrayList<>();
    private PooledStore store;
    private long target;

    /** One replica. It ends when its input does. */
    public static void main(String[] arguments) throws IOException {
        Application.pool(POOL).resume();
        System.in.read();
        System.exit(0);
    }

    @Setup
    public void start() throws IOException, SQLException {
        store = PooledStore.open();
        Application.pool(POOL);
        for (int i = 0; i < replicas; i++) {
            processes.add(new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Xmx256m",
                            "-XX:+UseSerialGC",
                            "-XX:TieredStopAtLevel=1",
                            "-Djava.util.logging.manager=" + System.getProperty("java.util.logging.manager"),
                            "-Dtest.db.url=" + System.getProperty("test.db.url"),
                            "-Dquarkus.datasource.jdbc.max-size=2",
                            "-cp",
                            System.getProperty("java.class.path"),
                            Replicas.class.getName())
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start());
        }
        PooledStore.inOneTransaction(TASKS * (4 * replicas + 12), i -> {
            if (keys == 0) {
                store.await();
            } else {
                store.awaitWithKey(i % keys);
            }
        });
    }

    @Setup(Level.Invocation)
    public void chooseTarget() {
        target = waiting() - TASKS;
        if (target < TASKS) {
            throw new IllegalStateException("The backlog has run out, so this run is refused");
        }
    }

    /** The count is read every 50 ms, so the figure is up to that much too long. */
    @Benchmark
    @OperationsPerInvocation(TASKS)
    public void replicas() {
        while (waiting() > target) {
            Jobs.waiting(Duration.ofMillis(50)).run();
        }
    }

    private static long waiting() {
        return Application.bean(DurableTasks.class).count(POOL, StoredTask.State.WAITING);
    }

    @TearDown
    public void stop() {
        processes.forEach(Process::destroyForcibly);
    }
}
