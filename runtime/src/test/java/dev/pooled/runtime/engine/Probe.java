package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import java.util.List;

/** A task that only counts, so that it gives Lincheck few points at which to switch threads. */
class Probe extends Task {

    int runs;
    int deliveries;
    boolean interrupted;

    private final boolean inTransaction;

    Probe() {
        this(Kind.RESULT, false);
    }

    /** The caller's transaction, if there is one, never ends. */
    Probe(Kind kind, boolean inTransaction) {
        this(kind, inTransaction, TaskOptions.DEFAULT);
    }

    Probe(Kind kind, boolean inTransaction, TaskOptions options) {
        super(kind, options);
        this.inTransaction = inTransaction;
    }

    @Override
    protected CallersTransaction callersTransaction() {
        return inTransaction ? CallersTransaction.ACTIVE : CallersTransaction.NONE;
    }

    @Override
    protected void afterCallersTransaction(Runnable action) {}

    @Override
    protected TaskInfo describe(boolean started) {
        return new TaskInfo("test", "Probe#run", List.of(), started);
    }

    @Override
    protected Object run(boolean borrowedThread) {
        interrupted = Thread.currentThread().isInterrupted();
        return ++runs;
    }

    @Override
    protected void ran(long waitNanos, long runNanos) {}

    @Override
    protected synchronized void deliver(Outcome outcome, Object result) {
        deliveries++;
    }
}
