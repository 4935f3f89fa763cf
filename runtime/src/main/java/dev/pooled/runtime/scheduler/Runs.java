package dev.pooled.runtime.scheduler;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bodies that are running. */
final class Runs {

    /** In the order of their starts, which is that of their deadlines too. */
    private final IntrusiveList<Run> inTime = new IntrusiveList<>();

    /** Those that {@code run-timeout} has interrupted. */
    private final IntrusiveList<Run> overdue = new IntrusiveList<>();

    private int withSlots;
    private int subtasksWithSlots;

    void add(Run run) {
        move(run, inTime, 1);
    }

    /** Returns false if the run had been removed already. */
    boolean remove(Run run) {
        if (run.list == null) {
            return false;
        }
        move(run, null, -1);
        return true;
    }

    private void move(Run run, @Nullable IntrusiveList<Run> to, int change) {
        Task parent = run.task.options().parent();
        int slots = run.hasSlot ? change : 0;
        IntrusiveList.move(run, to);
        // As in Tasks, nothing can fail from here on.
        withSlots += slots;
        run.task.bodies += change;
        if (parent != null) {
            subtasksWithSlots += slots;
            parent.bodies += change;
        }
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

    int subtasksWithSlots() {
        return subtasksWithSlots;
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
