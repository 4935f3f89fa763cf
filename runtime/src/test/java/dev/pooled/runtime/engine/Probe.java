package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.base.TransactionState;
import dev.pooled.runtime.scheduler.Task;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Traits;
import java.util.List;

/** A task that only counts, so that it gives Lincheck few points at which to switch threads. */
public class Probe extends Task {

    int runs;
    int deliveries;
    boolean interrupted;

    private final boolean inTransaction;

    Probe() {
        this(Traits.RESULT, false);
    }

    /** The caller's transaction, if there is one, never ends. */
    public Probe(Traits kind, boolean inTransaction) {
        this(kind, inTransaction, TaskOptions.DEFAULT);
    }

    public Probe(Traits kind, boolean inTransaction, TaskOptions options) {
        super(kind, options);
        this.inTransaction = inTransaction;
    }

    @Override
    public TransactionState callersTransaction() {
        return inTransaction ? TransactionState.ACTIVE : TransactionState.NONE;
    }

    @Override
    public void afterCallersTransaction(Runnable action) {}

    @Override
    public TaskInfo describe(boolean started) {
        return new TaskInfo("test", "Probe#run", List.of(), started);
    }

    @Override
    public Object run(boolean borrowedThread) {
        interrupted = Thread.currentThread().isInterrupted();
        return ++runs;
    }

    @Override
    public void ran(long waitNanos, long runNanos) {}

    @Override
    public synchronized void deliver(Outcome outcome, Object result, boolean borrowedThread) {
        deliveries++;
    }
}
