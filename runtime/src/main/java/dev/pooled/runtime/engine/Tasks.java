package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pool's unfinished tasks by state, and the only way to change a task's state. Guarded by the engine's lock. */
final class Tasks {

    final Backlog backlog;
    final Retries retries = new Retries();

    /** Set when an error has cut a move short. No step may be taken before {@link #repair}. */
    boolean needsRepair;

    /** Those that wait for something other than the pool: a transaction, their items or a retry. */
    private final IntrusiveList<Task> suspended = new IntrusiveList<>();

    private final IntrusiveList<Task> ready = new IntrusiveList<>();

    /** Running or awaiting a stage, in the order of their starts, which is that of their deadlines too. */
    private final IntrusiveList<Task> started = new IntrusiveList<>();

    private final IntrusiveList<Task> delivering = new IntrusiveList<>();
    private final IntrusiveList<Task> undelivered = new IntrusiveList<>();
    private final int[] counts = new int[TaskState.COUNT];
    private final Counters counters;
    private final Waiters waiters;
    private int waitingToGrow;
    private int followUpsWaitingForRoom;
    private int readySubtasks;
    private int waitingStored;
    private int stagesThatMayRetry;

    Tasks(EngineSettings settings, Counters counters, Waiters waiters, Throttle throttle) {
        this.backlog = new Backlog(settings, throttle);
        this.counters = counters;
        this.waiters = waiters;
    }

    void move(Task task, TaskState to) {
        move(task, to, null);
    }

    /**
     * Changes a task's state, and all that follows from it.
     *
     * @param outcome how the task ends, if it does so with this move
     */
    void move(Task task, TaskState to, @Nullable Outcome outcome) {
        TaskState from = task.state;
        if (!from.mayBecome(to) || (outcome != null && task.outcome != null)) {
            throw new IllegalStateException("A task cannot go from " + from + " to " + to + " as " + outcome);
        }
        if (from.waitsForRoom()) {
            waiters.release(task.waiter);
        } else if (from == TaskState.BACKING_OFF) {
            retries.remove(task);
        }
        relink(task, from, to, outcome);
        // The move has happened, and its caller must learn of that. The rest can be worked out again from the states.
        try {
            if (from.isInBacklog() || to.isInBacklog() || task.lane != null) {
                backlog.moved(task, from);
            }
            if (outcome != null) {
                if (task.lane != null || task.kind().isSubtask()) {
                    task.origin.key = null;
                }
                settle(task);
            }
        } catch (VirtualMachineError error) {
            needsRepair = true;
        }
    }

    /** Puts lanes, keys and retries right after an error. */
    void repair() {
        in(TaskState.BACKING_OFF, TaskState.ENDED, TaskState.UNDELIVERED, TaskState.HANDED_OFF)
                .forEach(this::settle);
        backlog.refreshAll();
        needsRepair = false;
    }

    /** Changes the state, the list and the counts as one step. */
    private void relink(Task task, TaskState from, TaskState to, @Nullable Outcome outcome) {
        int fromIndex = from.ordinal();
        int toIndex = to.ordinal();
        int outcomeIndex = outcome != null && task.isCountedAs(outcome) ? outcome.ordinal() : -1;
        int submitted = isCountedNow(task, outcomeIndex >= 0) ? 1 : 0;
        int toReady = change(from, to, TaskState.READY);
        int toGrow = task.growsPool() ? Boolean.compare(to.waitsForTurn(), from.waitsForTurn()) : 0;
        int toWaitingFollowUp = task.followUp ? Boolean.compare(to.waitsForRoom(), from.waitsForRoom()) : 0;
        int toReadySubtask = task.kind().isSubtask() ? toReady : 0;
        int toWaitingStored = storedChange(task, from, to);
        int toRetriableStage = task.mayRetry() ? change(from, to, TaskState.AWAITING_STAGE) : 0;
        Lane key = task.limitedLane();
        int takesKey = keysTaken(task, to);
        IntrusiveList.move(task, to.isInBacklog() ? backlog.listFor(task, to) : listOf(to));

        // Nothing below calls a method or allocates, so no error can strike between the list and the counts.
        task.state = to;
        counters.submitted += submitted;
        if (from == TaskState.NEW) {
            counters.offered++;
        } else {
            counts[fromIndex]--;
        }
        if (to == TaskState.DONE) {
            task.origin.finished = true;
        } else {
            counts[toIndex]++;
        }
        waitingToGrow += toGrow;
        followUpsWaitingForRoom += toWaitingFollowUp;
        readySubtasks += toReadySubtask;
        waitingStored += toWaitingStored;
        stagesThatMayRetry += toRetriableStage;
        if (key != null) {
            key.permits.promised += toReady;
            key.holders += takesKey;
            task.holdsKey |= takesKey > 0;
        }
        if (outcomeIndex >= 0) {
            counters.outcomes[outcomeIndex]++;
            task.counted = true;
        }
        if (outcome != null) {
            task.outcome = outcome;
        }
    }

    private static boolean isCountedNow(Task task, boolean endsAsTask) {
        return task.kind().isCountedAtEnd() ? endsAsTask : task.state == TaskState.NEW;
    }

    private static int keysTaken(Task task, TaskState to) {
        return !task.holdsKey && to.hasThreadOrSlot() ? 1 : 0;
    }

    private static int storedChange(Task task, TaskState from, TaskState to) {
        return task.kind() == Task.Kind.STORED ? change(from, to, TaskState.WAITING_SUBTASK) : 0;
    }

    private static int change(TaskState from, TaskState to, TaskState state) {
        return Boolean.compare(to == state, from == state);
    }

    /** Once none of a task's bodies is running, it gives up its key if it has ended, or else may be tried again. */
    void settle(Task task) {
        if (task.bodies > 0) {
            return;
        }
        if (task.outcome != null) {
            backlog.release(task);
        } else if (task.state == TaskState.BACKING_OFF && !task.cleaningUp) {
            retries.add(task);
        }
    }

    private @Nullable IntrusiveList<Task> listOf(TaskState state) {
        return switch (state) {
            case HELD, AWAITING_ITEMS, BACKING_OFF -> suspended;
            case READY -> ready;
            case RUNNING, AWAITING_STAGE -> started;
            case ENDED, HANDED_OFF -> delivering;
            case UNDELIVERED -> undelivered;
            case NEW, BLOCKED, DEFERRED, QUEUED, WAITING_SUBTASK, RETRY_DUE, DONE -> null;
        };
    }

    int count(TaskState state) {
        return counts[state.ordinal()];
    }

    /** The tasks whose outcome has not been delivered, if they have one at all. */
    int unfinished() {
        return Arrays.stream(counts).sum();
    }

    int inBacklog() {
        return count(TaskState.BLOCKED)
                + count(TaskState.DEFERRED)
                + count(TaskState.QUEUED)
                + count(TaskState.WAITING_SUBTASK)
                + count(TaskState.RETRY_DUE);
    }

    boolean anyWaitingGrowsPool() {
        return waitingToGrow > 0;
    }

    boolean anyFollowUpWaitsForRoom() {
        return followUpsWaitingForRoom > 0;
    }

    int waitingStored() {
        return waitingStored;
    }

    int readySubtasks() {
        return readySubtasks;
    }

    /** The tasks that have neither a slot nor a place in the queue, and still count against the pool's room. */
    int keptPlaces() {
        return count(TaskState.RETRY_DUE) + count(TaskState.BACKING_OFF) + placesKeptInAttempts();
    }

    int placesKeptInAttempts() {
        return count(TaskState.AWAITING_ITEMS) + stagesThatMayRetry;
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
            if (count(state) > 0) {
                List<Task> candidates = state.isInBacklog()
                        ? backlog.toList()
                        : requireNonNull(listOf(state)).toList();
                candidates.stream().filter(task -> task.state == state).forEach(found::add);
            }
        }
        return found;
    }
}
