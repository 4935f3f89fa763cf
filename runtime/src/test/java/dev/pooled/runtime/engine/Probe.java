package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import java.util.List;

/** A task that only counts, so that it gives Lincheck few points at which to switch threads. */
class Probe extends Task {

    int runs;
    int settlements;

    @Override
    public Kind kind() {
        return Kind.RESULT;
    }

    @Override
    protected TaskInfo describe(boolean started) {
        return new TaskInfo("test", "Probe#run", List.of(), started);
    }

    @Override
    protected Object run(boolean borrowedThread) {
        return ++runs;
    }

    @Override
    protected void ran(long waitNanos, long runNanos) {}

    @Override
    protected synchronized void settle(Outcome outcome, Object result) {
        settlements++;
    }
}
