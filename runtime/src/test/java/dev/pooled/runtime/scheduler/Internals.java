package dev.pooled.runtime.scheduler;

import dev.pooled.runtime.base.Alarm;
import java.util.List;

/** What the engine's tests need to see of the scheduler's private state. */
public final class Internals {
    public static final List<Class<?>> PRIVATE_PARTS = List.of(Tasks.class);

    private Internals() {}

    public static String stateOf(Task task) {
        return task.state.name();
    }

    public static boolean awaitsRetry(Scheduler rules) {
        return rules.tasks.retries.nextDue() != Alarm.NEVER;
    }

    public static int keysKept(Scheduler rules) {
        return rules.tasks.backlog.lanes.all().size();
    }

    public static boolean isSearching(Worker worker) {
        return worker.state == Worker.State.SEARCHING;
    }

    /** Does what an error in the middle of a prefetch would. */
    public static void disown(Task prefetched) {
        prefetched.run.worker.takePrefetched().unowned = true;
    }
}
