package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pool's unfinished tasks by state, and the only way to change a task's state. Guarded by the engine's lock. */
final class Tasks {

    final Backlog backlog = new Backlog();

    private final IntrusiveList<Task> held = new IntrusiveList<>();
    private final IntrusiveList<Task> waitingForRoom = new IntrusiveList<>();
    private final IntrusiveList<Task> ready = new IntrusiveList<>();

    /** Running or awaiting a stage, in the order of their starts, which is that of their deadlines too. */
    private final IntrusiveList<Task> started = new IntrusiveList<>();

    private final IntrusiveList<Task> delivering = new IntrusiveList<>();
    private final IntrusiveList<Task> undelivered = new IntrusiveList<>();

    private final int[] counts = new int[TaskState.COUNT];
    private final Counters counters;
    private final Waiters waiters;

    private int queuedFollowUps;

    Tasks(Counters counters, Waiters waiters) {
        this.counters = counters;
        this.waiters = waiters;
    }

    void move(Task task, TaskState to) {
        move(task, to, null);
    }

    /**
     * Changes a task's state, its list and the counts as one step.
     *
     * @param outcome how the task ends, if it does so with this move
     */
    void move(Task task, TaskState to, @Nullable Outcome outcome) {
        TaskState from = task.state;
        if (!from.mayBecome(to) || (outcome != null && task.outcome != null)) {
            throw new IllegalStateException("A task cannot go from " + from + " to " + to + " as " + outcome);
        }
        int fromIndex = from.ordinal();
        int toIndex = to.ordinal();
        int outcomeIndex = outcome == null ? -1 : outcome.ordinal();
        int counted = task.isCounted() ? 1 : 0;
        if (from.waitsForRoom()) {
            waiters.release(task.waiter);
        }
        IntrusiveList.move(task, to == TaskState.QUEUED ? backlog.listFor(task) : listOf(to));

        // Nothing below calls a method or allocates, so no error can strike between the list and the counts.
        task.state = to;
        if (from == TaskState.NEW) {
            counters.submitted += counted;

        } else {
            counts[fromIndex]--;
        }
        if (to == TaskState.DONE) {
            task.origin.finished = true;

        } else {
            counts[toIndex]++;
        }
        if (task.followUp) {
            queuedFollowUps += (to == TaskState.QUEUED ? 1 : 0) - (from == TaskState.QUEUED ? 1 : 0);
        }
        if (outcome != null) {
            counters.outcomes[outcomeIndex] += counted;
            task.outcome = outcome;
        }
    }

    private @Nullable IntrusiveList<Task> listOf(TaskState state) {
        return switch (state) {
            case HELD -> held;
            case BLOCKED, DEFERRED -> waitingForRoom;
            case READY -> ready;
            case RUNNING, AWAITING_STAGE -> started;
            case ENDED, HANDED_OFF -> delivering;
            case UNDELIVERED -> undelivered;
            case NEW, QUEUED, DONE -> null;
        };
    }

    int count(TaskState state) {
        return counts[state.ordinal()];
    }

    /** The tasks whose outcome has not been delivered, if they have one at all. */
    int unfinished() {
        return Arrays.stream(counts).sum();
    }

    boolean hasQueuedFollowUp() {
        return queuedFollowUps > 0;
    }

    @Nullable
    Task firstWaitingForRoom() {
        return waitingForRoom.first();
    }

    @Nullable
    Task firstReady() {
        return ready.first();
    }

    @Nullable
    Task firstStarted() {
        return started.first();
    }

    @Nullable
    Task firstUndelivered() {
        return undelivered.first();
    }

    /** The tasks in each of these states in turn, oldest first. */
    List<Task> in(TaskState... states) {
        List<Task> found = new ArrayList<>();
        for (TaskState state : states) {
            for (Task task : state == TaskState.QUEUED
                    ? backlog.toList()
                    : requireNonNull(listOf(state)).toList()) {
                if (task.state == state) {
                    found.add(task);
                }
            }
        }
        return found;
    }
}
