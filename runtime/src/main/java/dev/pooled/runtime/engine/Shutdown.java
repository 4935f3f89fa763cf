package dev.pooled.runtime.engine;

import java.util.ArrayList;
import java.util.List;

/** How far a pool is in stopping, and what it gives up on the way. Guarded by the engine's lock. */
final class Shutdown {

    enum Phase {
        OPEN,
        DRAINING,
        STOPPED
    }

    private final Scheduler scheduler;
    private final Tasks tasks;
    private final List<Task> abandoned = new ArrayList<>();
    private Phase phase = Phase.OPEN;
    private long deadline = Alarm.NEVER;

    Shutdown(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.tasks = scheduler.tasks;
    }

    Phase phase() {
        return phase;
    }

    /** From now on, accepts only follow-up work. A blocked submitter of any other wakes up to its refusal. */
    void drain(long until) {
        if (phase == Phase.OPEN) {
            phase = Phase.DRAINING;
            deadline = until;
        }
        for (Task task : tasks.in(TaskState.BLOCKED)) {
            if (!task.followUp && !task.wasHeld) {
                scheduler.giveUp(task, Refusal.CLOSED, TaskState.ENDED);
            }
        }
    }

    /** Gives up at once what the drain would wait for in vain: a paused pool's tasks, and retries that fall due too late. */
    void abandonHopeless() {
        if (phase != Phase.DRAINING) {
            return;
        }
        if (scheduler.throttle.paused) {
            tasks.in(
                            TaskState.AWAITING_ITEMS,
                            TaskState.BACKING_OFF,
                            TaskState.RETRY_DUE,
                            TaskState.QUEUED,
                            TaskState.DEFERRED,
                            TaskState.BLOCKED)
                    .forEach(this::abandon);
        }
        Task late;
        while ((late = tasks.retries.lastDueAfter(deadline)) != null) {
            Lane key = late.limitedLane();
            if (key != null) {
                // This keeps the lane, which would else go with its last task.
                key.abandoned = true;
            }
            abandon(late);
            if (key != null) {
                key.toList().stream().filter(behind -> !behind.hasStarted()).forEach(this::abandon);
            }
        }
    }

    void abandon(Task task) {
        // A stored task is not lost, so nobody needs to be told of it.
        if (scheduler.giveUp(task, Refusal.ABANDONED, TaskState.UNDELIVERED) && task.kind() != Task.Kind.STORED) {
            abandoned.add(task);
        }
    }

    /** Refuses all work from now on, and returns all the tasks that the pool has abandoned. */
    List<Task> stop() {
        scheduler.prefetch.reclaimAll();
        drain(0);
        phase = Phase.STOPPED;
        tasks.in(
                        TaskState.RUNNING,
                        TaskState.BACKING_OFF,
                        TaskState.READY,
                        TaskState.RETRY_DUE,
                        TaskState.QUEUED,
                        TaskState.DEFERRED,
                        TaskState.BLOCKED,
                        TaskState.AWAITING_STAGE,
                        TaskState.AWAITING_ITEMS,
                        TaskState.WAITING_SUBTASK,
                        TaskState.HELD)
                .forEach(this::abandon);
        List<Task> all = List.copyOf(abandoned);
        abandoned.clear();
        return all;
    }
}
