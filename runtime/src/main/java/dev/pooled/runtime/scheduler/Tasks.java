package dev.pooled.runtime.scheduler;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.runtime.base.Alarm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pool's unfinished tasks by state, and the only way to change a task's state. */
final class Tasks {

    final Backlog backlog;

    final Retries retries = new Retries();

    /** Set when an error has cut a move short. No step may be taken before {@link #repair}. */
    boolean needsRepair;

    private final IntrusiveList<Task> held = new IntrusiveList<>();
    private final IntrusiveList<Task> awaitingItems = new IntrusiveList<>();
    private final IntrusiveList<Task> backingOff = new IntrusiveList<>();

    private final IntrusiveList<Task> ready = new IntrusiveList<>();

    /** Running or awaiting a stage, in the order of their starts, which is that of their deadlines too. */
    private final IntrusiveList<Task> started = new IntrusiveList<>();

    private final IntrusiveList<Task> delivering = new IntrusiveList<>();
    private final IntrusiveList<Task> undelivered = new IntrusiveList<>();
    private final int[] counts = new int[TaskState.COUNT];
    private final int[][] traitCounts = new int[Trait.COUNTED][TaskState.COUNT];
    private final Counters counters;
    private final Waiters waiters;
    private final boolean expires;

    Tasks(EngineSettings settings, Counters counters, Waiters waiters, Throttle throttle) {
        this.backlog = new Backlog(settings, throttle);
        this.counters = counters;
        this.waiters = waiters;
        this.expires = settings.queueTimeout() > 0;
    }

    void move(Task task, TaskState to) {
        move(task, to, null);
    }

    /**
     * Sets a task's outcome, unless it has one.
     *
     * @param to {@link TaskState#ENDED} if the current thread is going to deliver it, else {@link TaskState#UNDELIVERED}
     */
    boolean end(Task task, Outcome outcome, @Nullable Object result, TaskState to) {
        if (task.outcome != null) {
            return false;
        }
        task.result = result;
        move(task, to, outcome);
        return true;
    }

    /** As {@link #end}, for a task that the pool gives up. */
    boolean giveUp(Task task, Refusal refusal, TaskState to) {
        return end(task, refusal.outcome, refusal, to);
    }

    /** Expires queued tasks, and lets those go on whose retry or whose key's rate is due. */
    void advanceTo(long now) {
        Task task;
        while (expires && (task = backlog.ages.oldest()) != null && task.expiresAt <= now) {
            giveUp(task, Refusal.EXPIRED, TaskState.UNDELIVERED);
        }
        while ((task = retries.firstDueBy(now)) != null) {
            task.submittedAt = Retries.dueTimeOf(task);
            move(task, TaskState.RETRY_DUE);
        }
        backlog.wakeLanes();
    }

    /** When {@link #advanceTo} next has something to do. */
    long nextChange() {
        Task oldest = expires ? backlog.ages.oldest() : null;
        return Math.min(
                oldest == null ? Alarm.NEVER : oldest.expiresAt, Math.min(retries.nextDue(), backlog.nextWake()));
    }

    /**
     * Changes a task's state, and all that follows from it.
     *
     * @param outcome how the task ends, if it does so with this move
     */
    private void move(Task task, TaskState to, @Nullable Outcome outcome) {
        TaskState from = task.state;
        if (!from.mayBecome(to)) {
            throw new IllegalStateException("A task cannot go from " + from + " to " + to);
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
                if (task.lane != null || task.has(Trait.SUBTASK)) {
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
        int traits = task.traits.bits() & ((1 << Trait.COUNTED) - 1);

        Lane key = task.limitedLane();
        int calls = keysTaken(task, to, Trait.IS_ITEM);
        int bodies = keysTaken(task, to, Trait.HAS_ITEMS);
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
            task.origin.parent = null;
        } else {
            counts[toIndex]++;
        }
        for (int trait = 0; (task.countedTraits | traits) >> trait != 0; trait++) {
            traitCounts[trait][fromIndex] -= (task.countedTraits >> trait) & 1;
            traitCounts[trait][toIndex] += (traits >> trait) & 1;
        }
        task.countedTraits = traits;
        if (key != null) {
            key.permits.promised += toReady;
            key.calls += calls;
            key.bodies += bodies;
            task.holdsKey |= calls + bodies > 0;
        }

        if (outcomeIndex >= 0) {
            counters.outcomes[outcomeIndex]++;
            task.counted = true;
        }
        if (outcome != null) {
            task.outcome = outcome;
        }
    }

    /** Of subtasks and fan-outs we learn only at the end whether to count them as tasks. */
    private static boolean isCountedNow(Task task, boolean endsAsTask) {
        return (task.has(Trait.SUBTASK) || task.has(Trait.HAS_ITEMS)) ? endsAsTask : task.state == TaskState.NEW;
    }

    private static int keysTaken(Task task, TaskState to, Trait exempt) {
        return !task.holdsKey && to.hasThreadOrSlot() && !task.has(exempt) ? 1 : 0;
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

    /** Oldest first. Null for the states that lanes have lists for, and for those that need none. */
    @Nullable
    IntrusiveList<Task> listOf(TaskState state) {
        return switch (state) {
            case HELD -> held;
            case AWAITING_ITEMS -> awaitingItems;
            case BACKING_OFF -> backingOff;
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

    int count(TaskState state, Trait trait) {
        return traitCounts[trait.ordinal()][state.ordinal()];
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
        return count(TaskState.WAITING_SUBTASK)
                        + count(TaskState.QUEUED, Trait.GROWS_POOL)
                        + count(TaskState.RETRY_DUE, Trait.GROWS_POOL)
                        + count(TaskState.DEFERRED, Trait.GROWS_POOL)
                > 0;
    }

    boolean anyFollowUpWaitsForRoom() {
        return count(TaskState.BLOCKED, Trait.FOLLOW_UP) + count(TaskState.DEFERRED, Trait.FOLLOW_UP) > 0;
    }

    /** The tasks that have neither a slot nor a place in the queue, and still count against the pool's room. */
    int keptPlaces() {
        return count(TaskState.RETRY_DUE) + count(TaskState.BACKING_OFF) + placesKeptInAttempts();
    }

    int placesKeptInAttempts() {
        return count(TaskState.AWAITING_ITEMS) + count(TaskState.AWAITING_STAGE, Trait.MAY_RETRY);
    }

    @Nullable
    Task firstReady() {
        return ready.first();
    }

    /** The run of the oldest attempt that is under way. */
    @Nullable
    Run firstInAttempt() {
        Task first = started.first();
        return first == null ? null : first.run;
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
