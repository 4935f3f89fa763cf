package dev.pooled.runtime.scheduler;

import dev.pooled.PoolLimits;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.base.Bounds;
import org.jspecify.annotations.Nullable;

/** Gives tasks their slots and places. */
final class Placement {

    private final EngineSettings settings;
    private final Tasks tasks;
    private final Backlog backlog;
    private final Runs runs;
    private final Workers workers;
    private final Throttle throttle;
    private PoolLimits limits;

    Placement(Scheduler parts) {
        this.settings = parts.settings;
        this.tasks = parts.tasks;
        this.backlog = tasks.backlog;
        this.runs = parts.runs;
        this.workers = parts.workers;
        this.throttle = parts.throttle;
        this.limits = settings.limits();
    }

    PoolLimits limits() {
        return limits;
    }

    /** Raising the maximum serves queued tasks at once. Returns the old limits. */
    PoolLimits resize(PoolLimits newLimits) {
        PoolLimits old = limits;
        boolean raised = newLimits.maxSize() > old.maxSize();
        workers.resize(newLimits);
        limits = newLimits;

        while (raised && isBelowMax() && hasStartableTask()) {
            promote(backlog.takeNext());
        }
        return old;
    }

    /** A free slot, then the queue, then growth up to the maximum. Follow-up work grows the pool before it queues. */
    boolean admit(Task task) {
        if (task.has(Trait.SUBTASK)) {

            tasks.move(task, TaskState.WAITING_SUBTASK);
            return true;
        }
        Lane lane = backlog.laneOf(task);
        if (isBehindWaiter(task) || !hasPlace(task)) {
            return false;
        }
        boolean queueHasRoom = hasRoomInQueue(lane);
        boolean hasThread = isBelowMax() && (hasFreeSlot() || task.has(Trait.GROWS_POOL) || !queueHasRoom);
        if (hasThread && mayGoFirst(task, lane)) {
            giveSlot(task);
        } else if (queueHasRoom || makeRoom(lane) || isDisplacedBySubtasks(lane)) {
            enqueue(task);
        } else {
            return false;
        }
        return true;
    }

    private boolean hasRoomInQueue(Lane lane) {
        return placesInQueue() < limits.queueCapacity() && hasShareLeft(lane);
    }

    /**
     * Whether a key may have one more place. By default it must have fewer than are still free, so that keys which make no progress
     * leave some to the others. If a key with no place finds none, that is for want of room in the pool.
     */
    boolean hasShareLeft(Lane lane) {
        if (!lane.limited) {
            return true;
        }
        Integer fixedShare = settings.scheduling().keyCapacity();
        int free = Math.max(limits.queueCapacity() - placesInQueue(), Math.min(limits.queueCapacity(), 1));
        return lane.queued.size() < (fixedShare == null ? free : fixedShare);
    }

    /** The task that {@code discard-oldest} drops for a newcomer. */
    @Nullable
    Task victimFor(Task newcomer) {
        if (isBehindWaiter(newcomer)) {
            return null;
        }
        return hasShareLeft(backlog.laneOf(newcomer))
                ? backlog.ages.victimFor(newcomer)
                : backlog.victimOfOwnKey(newcomer);
    }

    /** Whether an earlier task of its key is still waiting for room. */
    private boolean isBehindWaiter(Task task) {
        Lane lane = task.lane;
        Task first = lane == null ? null : lane.firstWaitingForRoom();
        return first != null && first != task;
    }

    /** Whether the pause, the rates and its key let a task start now. */
    boolean mayStart(Task task) {
        return task.has(Trait.RESUMES) || (isOpen() && backlog.keyAllows(task));
    }

    /** As in the JDK, a new thread takes the task that did not fit, unless that would cost another lane its turn. */
    private boolean mayGoFirst(Task task, Lane lane) {
        Lane first = backlog.firstLane();
        return mayStart(task) && (first == null || first == lane || task.has(Trait.GROWS_POOL) || !hasShareLeft(lane));
    }

    /** Grows the pool for queued tasks, until a newcomer can have a place. */
    private boolean makeRoom(Lane lane) {
        while (isBelowMax() && !hasRoomInQueue(lane)) {
            Task own = hasShareLeft(lane) ? null : lane.queued.first();
            if (own != null && mayStart(own)) {
                promote(own);
            } else if (hasStartableTask()
                    && (hasShareLeft(lane) || settings.scheduling().keyCapacity() == null)) {
                promote(backlog.takeNext());
            } else {
                return false;
            }
        }
        return hasRoomInQueue(lane);
    }

    /** Threads that run subtasks do not reduce the pool's capacity: the queue may grow by as many. */
    private boolean isDisplacedBySubtasks(Lane lane) {
        int displaced = subtaskSlots();
        return displaced > 0
                && placesInQueue() < limits.queueCapacity() + displaced
                && (hasShareLeft(lane) || lane.queued.size() + lane.calls == 0);
    }

    void giveSlot(Task task) {
        task.expiresAt = Alarm.afterTimeout(throttle.now, settings.queueTimeout());
        promote(task);
    }

    void enqueue(Task task) {
        task.expiresAt = Alarm.afterTimeout(throttle.now, settings.queueTimeout());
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
                startNext();
            }
        } while (admitFrom(backlog.deferred) || admitFrom(backlog.blocked));
    }

    /** A fan-out's items could else defer calls faster than these start, until the limit refuses them. */
    private void startNext() {
        Task next = backlog.takeNext();
        Task urgent = next.has(Trait.IS_ITEM) ? backlog.firstBeforeDeferred() : null;
        if (urgent != null && urgent.state != TaskState.DEFERRED) {
            promote(urgent);
        } else if (urgent != null && hasPlace(urgent)) {
            giveSlot(urgent);
        } else {
            promote(next);
        }
    }

    private boolean admitFrom(RoomLine line) {
        return admitIfAny(line.firstForPlace()) || admitIfAny(line.firstForSlot());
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
        boolean wanted = opensAt > throttle.now
                && (backlog.firstLane() != null
                        || backlog.deferred.firstForSlot() != null
                        || backlog.blocked.firstForSlot() != null);
        return wanted ? opensAt : Alarm.NEVER;
    }

    /** Whether tasks are waiting for the pool's rate, or only for those of their keys. */
    boolean waitsForRate() {
        return throttle.limitsRate()
                && (nextPermit() != Alarm.NEVER
                        || (tasks.inBacklog() > 0 && backlog.firstLane() == null && backlog.nextWake() != Alarm.NEVER));
    }

    /** One external task may always wait for its turn beside a backlog or a fan-out. */
    int roomForExternal(int outstanding, long nanos) {
        int waiting = tasks.count(TaskState.WAITING_SUBTASK, Trait.EXTERNAL);
        int others = tasks.count(TaskState.QUEUED)
                + tasks.count(TaskState.WAITING_SUBTASK)
                - waiting
                + tasks.count(TaskState.AWAITING_ITEMS);
        int slots = Math.max(limits.maxSize() - slotsTaken(), Math.min(others, 1));
        long permits = throttle.startsWithin(nanos, tasks.count(TaskState.READY));
        return (int) Math.max(Math.min(Math.min(slots, permits) - waiting, limits.maxSize() - outstanding), 0);
    }

    /** Whether a subtask that has had its turn would get the next one too, at once and on the same thread. */
    boolean mayKeepSlot(Task subtask) {
        Task next = backlog.laneOf(subtask).continuing.first();
        int own = next != null && next.options().parent() == subtask.options().parent() ? 1 : 0;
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
        return tasks.count(TaskState.READY, Trait.SUBTASK) + runs.subtasksWithSlots();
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
        boolean borrows = task.has(Trait.FOLLOW_UP) || (task.state.waitsForRoom() && tasks.anyFollowUpWaitsForRoom());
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
