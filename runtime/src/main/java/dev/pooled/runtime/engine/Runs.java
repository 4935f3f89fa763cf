package dev.pooled.runtime.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bodies that are running. Guarded by the engine's lock. */
final class Runs {

    /** In the order of their starts, which is that of their deadlines too. */
    private final IntrusiveList<Run> inTime = new IntrusiveList<>();

    /** Those that {@code run-timeout} has interrupted. */
    private final IntrusiveList<Run> overdue = new IntrusiveList<>();

    private int withSlots;

    void add(Run run) {
        IntrusiveList.move(run, inTime);
        withSlots += run.hasSlot ? 1 : 0;
    }

    /** Returns false if the run had been removed already. */
    boolean remove(Run run) {
        if (run.list == null) {
            return false;
        }
        IntrusiveList.move(run, null);
        withSlots -= run.hasSlot ? 1 : 0;
        return true;
    }

    void markOverdue(Run run) {
        IntrusiveList.move(run, overdue);
    }

    @Nullable
    Run firstInTime() {
        return inTime.first();
    }

    int withSlots() {
        return withSlots;
    }

    boolean isEmpty() {
        return inTime.size() + overdue.size() == 0;
    }

    /** Oldest first. */
    List<Run> toList() {
        List<Run> runs = overdue.toList();
        runs.addAll(inTime.toList());
        return runs;
    }
}
