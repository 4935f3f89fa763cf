package dev.pooled.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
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

    private static final String POOL = "stored-for-replicas";
    private static final int TASKS = 1_000;

    @Param({"1", "8"})
    public int replicas;

    @Param({"0", "1000"})
    public int keys;

    private final List<Process> processes = new ArrayList<>();
    private PooledStore store;
    private final Semaphore finished = new Semaphore(0);

    /** The body of every task. A replica writes one byte for each. */
    static void run() {
        Jobs.waiting(Duration.ofMillis(20)).run();
        System.out.write(0);
        System.out.flush();
    }

    /** One replica. It ends when its input does. */
    public static void main(String[] arguments) throws IOException {
        Application.pool(POOL).resume();
        System.in.read();
        System.exit(0);
    }

    @Setup
    public void start() throws IOException, SQLException {
        store = PooledStore.open();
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
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start());
        }
        processes.forEach(process -> new Thread(() -> count(process)).start());
        store.inOneTransaction(TASKS * (4 * replicas + 12), i -> {
            if (keys == 0) {
                store.await();
            } else {
                store.awaitWithKey(i % keys);
            }
        });
    }

    private void count(Process replica) {
        try {
            while (replica.getInputStream().read() >= 0) {
                finished.release();
            }
        } catch (IOException stopped) {
            // The benchmark is over.
        }
    }

    @Benchmark
    @OperationsPerInvocation(TASKS)
    public void replicas() throws InterruptedException {
        finished.drainPermits();
        if (!finished.tryAcquire(TASKS, 1, TimeUnit.MINUTES)) {
            throw new IllegalStateException("The backlog has run out, so this run is refused");
        }
    }

    @TearDown
    public void stop() {
        processes.forEach(Process::destroyForcibly);
    }
}
