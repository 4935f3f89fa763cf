package dev.pooled.runtime.scheduler;

import dev.pooled.runtime.base.Alarm;
import java.util.ArrayList;
import java.util.List;

/** The steps that stop a pool, and what it gives up on the way. */
public final class Shutdown {

    private enum Phase {
        OPEN,
        DRAINING,
        STOPPED
    }

    private final Tasks tasks;
    private final Throttle throttle;
    private final Prefetch prefetch;
    private final List<Task> abandoned = new ArrayList<>();
    private Phase phase = Phase.OPEN;
    private long deadline = Alarm.NEVER;

    Shutdown(Scheduler parts) {
        this.tasks = parts.tasks;
        this.throttle = parts.throttle;
        this.prefetch = parts.prefetch;
    }

    public boolean isOpen() {
        return phase == Phase.OPEN;
    }

    boolean isStopped() {
        return phase == Phase.STOPPED;
    }

    boolean accepts(Task task) {
        return isOpen()
                || (phase == Phase.DRAINING
                        && (task.has(Trait.SUBTASK) || task.isAcceptedInDrain() || finishesMessage(task)));
    }

    /** A message that is under way is seen through. If its task would only be abandoned, a refusal leaves it with its broker. */
    private boolean finishesMessage(Task task) {
        return task.has(Trait.FOR_MESSAGE) && !throttle.paused && (task.lane == null || !task.lane.abandoned);
    }

    /** From now on, accepts only follow-up work. A blocked submitter of any other wakes up to its refusal. */
    public void drain(long until) {
        if (isOpen()) {
            phase = Phase.DRAINING;
            deadline = until;
        }
        for (Task task : tasks.in(TaskState.BLOCKED)) {
            if (!task.isAcceptedInDrain()) {
                tasks.giveUp(task, Refusal.CLOSED, TaskState.ENDED);
            }
        }
    }

    /** Gives up at once what the drain would wait for in vain: a paused pool's tasks, and retries that fall due too late. */
    void abandonHopeless() {
        if (phase != Phase.DRAINING) {
            return;
        }
        if (throttle.paused) {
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

    /** Gives a new task up if it would overtake a retry of its key that has been given up. Returns whether it has. */
    boolean abandonIfBehindRetry(Task task) {
        boolean isBehind =
                phase == Phase.DRAINING && task.lane != null && task.lane.abandoned && task.isAcceptedInDrain();
        if (isBehind) {
            abandon(task);
        }
        return isBehind;
    }

    /** An external task is not lost, so nobody needs to be told of it. */
    private void abandon(Task task) {
        if (tasks.giveUp(task, Refusal.ABANDONED, TaskState.UNDELIVERED) && !task.has(Trait.EXTERNAL)) {
            abandoned.add(task);
        }
    }

    /** Refuses all work from now on, and returns all the tasks that the pool has abandoned. */
    public List<Task> stop() {
        prefetch.reclaimAll();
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
