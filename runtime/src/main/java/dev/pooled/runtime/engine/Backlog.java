package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskPriority;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that wait to start, and the one place that chooses the next. Guarded by the engine's lock.
 *
 * <p>Each task is in a {@link Lane}. A lane whose first task may start is in the ring of that task's priority, and goes to
 * the back when it has had its turn. Any other lane is in no ring, so the choice costs the same with any number of keys.
 * Where a lane belongs follows from its state alone, and {@link #refresh} puts it there.
 */
final class Backlog {

    /** While lower priorities are passed over, one start in this many goes to them. */
    static final int STARTS_PER_LOWER_TURN = 16;

    private static final int PRIORITIES = TaskPriority.values().length;

    final Lanes lanes = new Lanes();
    final AgeIndex ages = new AgeIndex();

    /** The parts of tasks that have started. They wait for nothing but a slot, so this lane is in no ring. */
    private final Lane parts = new Lane(null, false, new Permits());

    private final Lane[] withoutKey = new Lane[PRIORITIES];
    private final Ring[] turns = new Ring[PRIORITIES];

    /** The lanes whose first task waits for room, and could start if it were given a slot. */
    private final Ring waitingForSlot = new Ring();

    /** The lanes that have a task which waits for room, and have not used up their share of the queue. */
    private final IntrusiveList<Lane.InLine> waitingForPlace = new IntrusiveList<>();

    private final NavigableSet<Lane> waitingForRate =
            new TreeSet<>(Comparator.<Lane>comparingLong(lane -> lane.wakeAt).thenComparingInt(lane -> lane.ticket));

    private final Scheduling settings;
    private final Throttle throttle;
    private final boolean dropsTasks;
    private int keyCapacity;
    private int nextTicket;
    private int passedOver;

    private static final class Ring extends IntrusiveList<Lane> {}

    Backlog(EngineSettings settings, Throttle throttle) {
        this.settings = settings.scheduling();
        this.throttle = throttle;
        this.dropsTasks = settings.queueTimeout() > 0
                || settings.policy() == RejectionPolicy.DISCARD_OLDEST
                || settings.policy() == RejectionPolicy.CUSTOM;
        Arrays.setAll(withoutKey, priority -> new Lane(null, false, new Permits()));
        Arrays.setAll(turns, priority -> new Ring());
        resize(settings.limits());
    }

    void resize(PoolLimits limits) {
        keyCapacity = Objects.requireNonNullElse(settings.keyCapacity(), (limits.queueCapacity() + 1) / 2);
        refreshAll();
    }

    // Tasks that come and go

    Lane laneOf(Task task) {
        Lane own = task.lane;
        return own != null ? own : task.kind() == Task.Kind.PART ? parts : withoutKey[task.priority()];
    }

    int newTicket() {
        return nextTicket++;
    }

    /** Gives a task its place in the order, and returns the list that it is to join. */
    IntrusiveList<Task> listFor(Task task, TaskState state) {
        task.ticket = newTicket();
        if (dropsTasks && state == TaskState.QUEUED && task.isDroppable()) {
            ages.add(task);
        }
        return laneOf(task).listFor(state);
    }

    /** Called when a task has entered or left its lane, or has changed what its key allows. */
    void moved(Task task, TaskState from) {
        Lane lane = laneOf(task);
        if (from == TaskState.QUEUED) {
            ages.remove(task);
        }
        if (task.kind().isSubtask()) {
            trackForHolder(task);
        }
        // A lane that has had its turn goes to the back.
        if (from.waitsForRoom() && !task.state.waitsForRoom()) {
            IntrusiveList.move(lane.inLine, null);
        }
        if (from.isInBacklog() && task.state.hasThreadOrSlot() && lane.next != null) {
            IntrusiveList.move(lane, null);
        }
        refresh(lane);
    }

    private static void trackForHolder(Task subtask) {
        Task parent = subtask.options().parent();
        Lane key = parent == null ? null : parent.limitedLane();
        if (key == null) {
            return;
        }
        if (key.subtasksOfHolders == null) {
            key.subtasksOfHolders = new LinkedHashSet<>();
        }
        if (subtask.state.isInBacklog()) {
            key.subtasksOfHolders.add(subtask);
        } else {
            key.subtasksOfHolders.remove(subtask);
        }
    }

    /** Gives up the key and the lane of a task that has ended, and whose body has returned. */
    void release(Task task) {
        Lane lane = task.lane;
        if (lane != null && !task.released) {
            lane.holders -= task.holdsKey ? 1 : 0;
            task.holdsKey = false;
            task.released = true;
            lane.users.decrementAndGet();
            refresh(lane);
        }
    }

    // What a key allows

    boolean hasShareLeft(Lane lane) {
        return !lane.limited || lane.queued.size() < keyCapacity;
    }

    /** Whether a task, which may be new to its lane, could start as far as its key is concerned. */
    boolean keyAllows(Task task) {
        Lane lane = laneOf(task);
        Task head = lane.limited ? lane.head() : null;
        return (head == null || head == task) && startsAt(lane, task) <= throttle.now;
    }

    private long startsAt(Lane lane, Task head) {
        if (!lane.limited) {
            return throttle.now;
        }
        boolean keyIsFree = head.holdsKey || lane.holders < settings.maxRunningPerKey();
        return keyIsFree
                ? lane.permits.nextAt(throttle.rates.keyInterval(), throttle.now, lane.permits.promised)
                : Alarm.NEVER;
    }

    // The choice

    @Nullable
    Task firstPart() {
        return parts.head();
    }

    /** The lane of the highest priority whose turn it is. Null if no task that has a place may start. */
    @Nullable
    Lane firstLane() {
        for (Ring ring : turns) {
            Lane first = firstIn(ring);
            if (first != null) {
                return first;
            }
        }
        return null;
    }

    /** A fan-out's lane shares its key's rate, so either may have used up the permit that the other was counting on. */
    private @Nullable Lane firstIn(Ring ring) {
        Lane first = ring.first();
        while (first != null
                && throttle.rates.keyInterval() != 0
                && startsAt(first, requireNonNull(first.head())) > throttle.now) {
            refresh(first);
            first = ring.first();
        }
        return first;
    }

    /** Chooses the task that gets the next slot. There must be a {@link #firstLane}. */
    Task takeNext() {
        Task highest = requireNonNull(requireNonNull(firstLane()).head());
        Task lower = null;
        for (int priority = highest.priority() + 1; priority < PRIORITIES; priority++) {
            Lane lane = firstIn(turns[priority]);
            lower = Task.older(lower, lane == null ? null : lane.head());
        }
        if (lower != null && ++passedOver < STARTS_PER_LOWER_TURN) {
            return highest;
        }
        if (passedOver > 0) {
            passedOver = 0;
        }
        return lower == null ? highest : lower;
    }

    /** The task that gets the next free place in the queue. */
    @Nullable
    Task firstWaitingForPlace() {
        Lane.InLine first = waitingForPlace.first();
        return first == null ? null : first.lane().waitingForRoom.first();
    }

    /** A task that waits for room and needs no place, because it may start. */
    @Nullable
    Task firstWaitingForSlot() {
        Lane first = firstIn(waitingForSlot);
        return first == null ? null : first.head();
    }

    /** The task that {@code discard-oldest} drops. A key that has used up its share loses one of its own. */
    @Nullable
    Task victimFor(Task newcomer) {
        Lane lane = laneOf(newcomer);
        if (hasShareLeft(lane)) {
            return ages.victimFor(newcomer);
        }
        Task victim = lane.queued.first();
        while (victim != null && !(victim.isDroppable() && victim.priority() >= newcomer.priority())) {
            victim = victim.next;
        }
        return victim;
    }

    // Keeping lanes where they belong

    private void refresh(Lane lane) {
        if (lane == parts) {
            return;
        }
        Task head = lane.head();
        long startsAt = head == null ? Alarm.NEVER : startsAt(lane, head);
        boolean mayStart = head != null && startsAt <= throttle.now;
        IntrusiveList.move(
                lane,
                head == null || !mayStart ? null : head.state.waitsForRoom() ? waitingForSlot : turns[head.priority()]);
        IntrusiveList.move(lane.inLine, lane.waitingForRoom.size() > 0 && hasShareLeft(lane) ? waitingForPlace : null);
        if (lane.entry != null) {
            planWake(lane, startsAt);
        }
    }

    /** A key that no task has is kept only as long as its rate has to be remembered. */
    private void planWake(Lane lane, long startsAt) {
        boolean unused = lane.users.get() == 0 && !lane.abandoned;
        long wakeAt = unused ? lane.permits.forgottenAt(throttle.rates.keyInterval()) : startsAt;
        wakeAt(lane, wakeAt > throttle.now ? wakeAt : Alarm.NEVER);
        if (unused && wakeAt <= throttle.now) {
            lanes.removeIfUnused(lane);
        }
    }

    private void wakeAt(Lane lane, long time) {
        if (lane.wakeAt != Alarm.NEVER) {
            waitingForRate.remove(lane);
        }
        lane.wakeAt = time;
        if (time != Alarm.NEVER) {
            lane.ticket = newTicket();
            waitingForRate.add(lane);
        }
    }

    /** When the rate of some key next changes what it may do. */
    long nextWake() {
        return waitingForRate.isEmpty() ? Alarm.NEVER : waitingForRate.first().wakeAt;
    }

    void wakeLanes() {
        while (nextWake() <= throttle.now) {
            refresh(waitingForRate.first());
        }
    }

    /** For when the settings have changed, or an error may have cut a step short. */
    void refreshAll() {
        allLanes().forEach(this::refresh);
    }

    List<Lane> allLanes() {
        List<Lane> all = new ArrayList<>(List.of(withoutKey));
        all.add(parts);
        all.addAll(lanes.all());
        return all;
    }

    /** Oldest first. */
    List<Task> toList() {
        List<Task> tasks = new ArrayList<>();
        allLanes().forEach(lane -> tasks.addAll(lane.toList()));
        tasks.sort(Comparator.comparingInt(task -> task.ticket - nextTicket));
        return tasks;
    }
}
