package dev.pooled.benchmarks;

import java.sql.Connection;
import java.sql.SQLException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Backlogs beside what a real database goes through. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class HardBacklogs {

    private static final int DEAD_ROWS = 200_000;

    /** What makes the backlog hard. */
    public enum Hardship {
        /** The planner believes that the table is empty. */
        ANALYSED_EMPTY,
        /** A transaction that is left open keeps the rows of earlier tasks from being vacuumed. */
        OLD_SNAPSHOT,
        /** Each task inserts a row. The extension ends it in the same transaction. */
        WRITES
    }

    @Param({"POOLED", "DB_SCHEDULER_AHEAD", "DB_SCHEDULER_FAR_AHEAD"})
    public Contender contender;

    @Param
    public Hardship hardship;

    private JobStore store;
    private Connection report;

    @Setup
    public void open(Caller caller) throws Exception {
        store = DurableWork.storeOf(contender);
        report = Postgres.connect();
        if (hardship == Hardship.OLD_SNAPSHOT) {
            report.setAutoCommit(false);
            report.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            report.getSchema();
            String columns = "(task_instance, task_name, execution_time, picked, consecutive_failures, version";
            String rows = contender == Contender.POOLED
                    ? ", pool, format, task_data) select n, '" + PooledStore.class.getName()
                            + "#add', n, false, 0, 1, 'stored', 2, ''"
                    : ") select n, 'work', to_timestamp(n), false, 0, 1";
            Postgres.run(
                    "begin",
                    "insert into " + table() + columns + rows + " from generate_series(1, " + DEAD_ROWS + ") n",
                    "update " + table() + " set picked = true",
                    "commit",
                    "delete from " + table());
        }
    }

    private String table() {
        return contender == Contender.POOLED ? "pooled_tasks" : "benchmark_peer.scheduled_tasks";
    }

    @Setup(Level.Invocation)
    public void fill() throws Exception {
        if (hardship == Hardship.ANALYSED_EMPTY) {
            Postgres.run("vacuum analyze " + table());
        }
        DurableWork.fill(() -> {
            if (hardship == Hardship.WRITES) {
                store.addWriters(DurableWork.BACKLOG);
            } else {
                store.addMany(DurableWork.BACKLOG);
            }
        });
    }

    @TearDown
    public void close() throws SQLException {
        report.close();
    }

    @Benchmark
    @OperationsPerInvocation(DurableWork.BACKLOG)
    public void hardBacklog() throws InterruptedException {
        DurableWork.workOff();
    }
}
