package dev.pooled.benchmarks;

import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Stored tasks that have keys. No peer keeps their order, so the measure is the extension's own rate with no keys. */
public class KeyedDurableWork {

    private static final int QUIET_KEY = -1;
    private static final int BUSY_KEY = -2;
    private static final Semaphore QUIET_RAN = new Semaphore(0);

    static void run(int key) {
        if (key == QUIET_KEY) {
            QUIET_RAN.release();
        } else if (key != BUSY_KEY) {
            DurableWork.run();
        }
    }

    /** Calls that take turns among some keys. */
    @State(Scope.Benchmark)
    @SuppressWarnings("NullAway.Init")
    public static class Backlog {

        @Param({"1", "1000", "5000"})
        public int keys;

        private PooledStore store;

        @Setup
        public void open() throws SQLException {
            store = PooledStore.open();
        }

        @Setup(Level.Invocation)
        public void fill(Caller caller) throws Exception {
            DurableWork.fill(() -> store.inOneTransaction(DurableWork.BACKLOG, i -> store.addWithKey(i % keys)));
        }
    }

    @Benchmark
    @OperationsPerInvocation(DurableWork.BACKLOG)
    public void keyedBacklog(Backlog filled) throws InterruptedException {
        DurableWork.workOff();
    }

    /** One key that has far more calls than can run during the benchmark. */
    @State(Scope.Benchmark)
    @SuppressWarnings("NullAway.Init")
    public static class BusyKey {

        private PooledStore store;

        @Setup
        public void fill() throws SQLException {
            store = PooledStore.open();
            store.inOneTransaction(100_000, i -> store.addWithKey(BUSY_KEY));
        }
    }

    /** From before the call until its task starts. */
    @Benchmark
    public void quietKey(BusyKey busy, Caller caller) throws InterruptedException {
        busy.store.addWithKey(QUIET_KEY);
        QUIET_RAN.acquire();
    }
}
