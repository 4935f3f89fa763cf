package dev.pooled.runtime.engine;

import dev.pooled.PoolLimits;
import org.jspecify.annotations.Nullable;

/**
 * Gives tasks their room in the pool. Guarded by the engine's lock.
 *
 * <p>A <em>slot</em> is the right to one of the pool's threads. A task gets one when it becomes ready, and its run keeps it
 * until the body returns. A <em>place</em> is one of the {@code max-size} plus {@code queue-capacity} tasks that the pool
 * holds. A task that may need a thread again keeps its place meanwhile, and a subtask has none.
 */
final class Placement {

    private final EngineSettings settings;
    private final Tasks tasks;
    private final Backlog backlog;
    private final Runs runs;
    private final Workers workers;
    private final Throttle throttle;
    private PoolLimits limits;

    Placement(EngineSettings settings, Tasks tasks, Runs runs, Workers workers, Throttle throttle) {
        this.settings = settings;
        this.tasks = tasks;
        this.backlog = tasks.backlog;
        this.runs = runs;
        this.workers = workers;
        this.throttle = throttle;
        this.limits = settings.limits();
    }

    PoolLimits limits() {
        return limits;
    }

    /** Raising the maximum serves queued tasks at once. */
    void resize(PoolLimits newLimits) {
        boolean raised = newLimits.maxSize() > limits.maxSize();
        workers.resize(newLimits);
        limits = newLimits;
        backlog.resize(newLimits);
        while (raised && isBelowMax() && hasStartableTask()) {
            promote(backlog.takeNext());
        }
    }

    /** A free slot, then the queue, then growth up to the maximum. Follow-up work grows the pool before it queues. */
    boolean admit(Task task) {
        if (task.kind().isSubtask()) {
            task.deadline = Alarm.NEVER;
            tasks.move(task, TaskState.WAITING_SUBTASK);
            return true;
        }
        Lane lane = backlog.laneOf(task);
        if (isBehindWaiter(task) || !hasPlace(task)) {
            return false;
        }
        boolean queueHasRoom = backlog.hasShareLeft(lane) && placesInQueue() < limits.queueCapacity();
        boolean hasThread = isBelowMax() && (hasFreeSlot() || task.growsPool() || !queueHasRoom);
        if (hasThread && mayGoFirst(task, lane)) {
            giveSlot(task);
        } else if (queueHasRoom || (hasThread && makeRoom(lane)) || isDisplacedBySubtasks(lane)) {
            enqueue(task);
        } else {
            return false;
        }
        return true;
    }

    /** Whether an earlier task of its key is still waiting for room. */
    boolean isBehindWaiter(Task task) {
        Lane lane = task.lane;
        Task first = lane == null ? null : lane.waitingForRoom.first();
        return first != null && first != task;
    }

    /** Whether the pause, the rates and its key let a task start now. */
    boolean mayStart(Task task) {
        return task.kind() == Task.Kind.PART || (isOpen() && backlog.keyAllows(task));
    }

    /** As in the JDK, a new thread takes the task that did not fit, unless that would cost another lane its turn. */
    private boolean mayGoFirst(Task task, Lane lane) {
        Lane first = backlog.firstLane();
        return mayStart(task) && (first == null || first == lane || task.growsPool() || !backlog.hasShareLeft(lane));
    }

    /** Grows the pool by one for a queued task, so that a newcomer can have its place. */
    private boolean makeRoom(Lane lane) {
        if (backlog.hasShareLeft(lane)) {
            boolean startable = hasStartableTask();
            if (startable) {
                promote(backlog.takeNext());
            }
            return startable;
        }
        Task own = lane.queued.first();
        boolean startable = own != null && mayStart(own);
        if (own != null && startable) {
            promote(own);
        }
        return startable;
    }

    /** The slots that subtasks have are not to cost other tasks their room, so as many more of those may queue. */
    private boolean isDisplacedBySubtasks(Lane lane) {
        int displaced = subtaskSlots();
        return displaced > 0
                && placesInQueue() < limits.queueCapacity() + displaced
                && (backlog.hasShareLeft(lane) || lane.queued.size() + lane.holders == 0);
    }

    void giveSlot(Task task) {
        task.deadline = Alarm.afterTimeout(throttle.now, settings.queueTimeout());
        promote(task);
    }

    void enqueue(Task task) {
        task.deadline = Alarm.afterTimeout(throttle.now, settings.queueTimeout());
        tasks.move(task, TaskState.QUEUED);
    }

    private void promote(Task task) {
        tasks.move(task, TaskState.READY);
    }

    /** Passes free room on: slots to the tasks whose turn it is, and then places to the tasks that wait for one. */
    void fill() {
        do {
            Task part;
            while ((part = backlog.firstPart()) != null && isBelowMax()) {
                promote(part);
            }
            while (hasStartableTask() && isBelowMax() && (hasFreeSlot() || mustGrow())) {
                promote(backlog.takeNext());
            }
        } while (admitIfAny(backlog.firstWaitingForPlace()) || admitIfAny(backlog.firstWaitingForSlot()));
    }

    private boolean admitIfAny(@Nullable Task task) {
        return task != null && admit(task);
    }

    private boolean hasStartableTask() {
        return backlog.firstLane() != null && isOpen();
    }

    private boolean isOpen() {
        return throttle.opensAt(tasks.count(TaskState.READY)) <= throttle.now;
    }

    private boolean mustGrow() {
        return tasks.anyWaitingGrowsPool() || placesInQueue() > limits.queueCapacity();
    }

    /** When the pool's rate next lets a task start that nothing else holds up. */
    long nextPermit() {
        long opensAt = throttle.opensAt(tasks.count(TaskState.READY));
        boolean wanted =
                opensAt > throttle.now && (backlog.firstLane() != null || backlog.firstWaitingForSlot() != null);
        return wanted ? opensAt : Alarm.NEVER;
    }

    /** Whether tasks are waiting for the pool's rate, or only for those of their keys. */
    boolean waitsForRate() {
        return throttle.limitsRate()
                && (nextPermit() != Alarm.NEVER
                        || (tasks.inBacklog() > 0 && backlog.firstLane() == null && backlog.nextWake() != Alarm.NEVER));
    }

    /** How many stored tasks could start now, or within a moment under a rate. One may always take turns with a backlog or a fan-out. */
    int roomForStored(int claimed) {
        int others = tasks.count(TaskState.QUEUED)
                + tasks.count(TaskState.WAITING_SUBTASK)
                - tasks.waitingStored()
                + tasks.count(TaskState.AWAITING_ITEMS);
        int slots = Math.max(limits.maxSize() - slotsTaken(), Math.min(others, 1));
        long permits = throttle.startsWithin(Bounds.CLAIM_AHEAD_NANOS, tasks.count(TaskState.READY));
        // A crash repeats the tasks whose ends are unwritten too, so all claims count against max-size.
        int unclaimed = Math.min(limits.maxSize() - claimed, Bounds.CLAIMS_AT_ONCE);
        return (int) Math.max(Math.min(Math.min(slots, permits) - tasks.waitingStored(), unclaimed), 0);
    }

    /** Whether a subtask that has had its turn would get the next one too, at once and on the same thread. */
    boolean mayKeepSlot(Task subtask) {
        int own = backlog.laneOf(subtask).continuing.size();
        return tasks.inBacklog() == own
                && !throttle.paused
                && !throttle.limitsRate()
                && !settings.threadPerTask()
                && slotsTaken() <= limits.maxSize()
                && !workers.areTooFewFor(tasks.count(TaskState.READY));
    }

    int slotsTaken() {
        return tasks.count(TaskState.READY) + runs.withSlots();
    }

    private int subtaskSlots() {
        return tasks.readySubtasks() + runs.subtasksWithSlots();
    }

    private int placesInQueue() {
        return tasks.count(TaskState.QUEUED) + tasks.count(TaskState.RETRY_DUE) + tasks.count(TaskState.BACKING_OFF);
    }

    /**
     * Slots and the queue each have their own limit, so the sum matters only while some task has a place without either. A
     * task that awaits a stage or its items may be waiting for follow-up work. So it lends its place to that, and to
     * whatever is ahead of that in the line.
     */
    boolean hasPlace(Task task) {
        int kept = tasks.keptPlaces();
        if (kept == 0) {
            return true;
        }
        boolean borrows = task.followUp || (task.state.waitsForRoom() && tasks.anyFollowUpWaitsForRoom());
        int lent = borrows ? Math.min(tasks.placesKeptInAttempts(), Bounds.DEFERRED_TASKS) : 0;
        return kept - lent + tasks.count(TaskState.QUEUED) + slotsTaken() - subtaskSlots()
                < limits.maxSize() + limits.queueCapacity();
    }

    boolean isBelowMax() {
        return slotsTaken() < limits.maxSize();
    }

    /** Whether a task would run on an idle thread or a new core thread, so that the pool need not grow for it. */
    private boolean hasFreeSlot() {
        return settings.threadsFirst() || slotsTaken() < Math.max(workers.usable(), Math.max(limits.coreSize(), 1));
    }
}
