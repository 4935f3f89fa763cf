package dev.pooled.runtime.scheduler;

import static java.util.Objects.requireNonNull;

import dev.pooled.RejectionPolicy;
import dev.pooled.TaskPriority;
import dev.pooled.runtime.base.Alarm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that wait to start, and the one place that chooses the next.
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
    final RoomLine deferred = new RoomLine();
    final RoomLine blocked = new RoomLine();

    // The waiting tasks of all keys, oldest first, so that listing a few takes no look at each key.
    final IntrusiveList<TaskEntry> keyedForTurn = new IntrusiveList<>();
    final IntrusiveList<TaskEntry> keyedForRoom = new IntrusiveList<>();

    /** The parts of tasks that have started. They wait for nothing but a slot, so this lane is in no ring. */
    private final Lane parts = new Lane(null, false);

    private final Lane[] withoutKey = new Lane[PRIORITIES];
    private final Ring[] turns = new Ring[PRIORITIES];

    /** The lanes that have a deferred task, and whose first task may start. */
    private final IntrusiveList<Lane.InLine> withDeferred = new IntrusiveList<>();

    private final NavigableSet<Lane> waitingForRate =
            new TreeSet<>(Comparator.<Lane>comparingLong(lane -> lane.wakeAt).thenComparingInt(lane -> lane.ticket));

    private final Scheduling settings;
    private final Throttle throttle;
    private final boolean dropsTasks;

    private int nextTicket;
    private int passedOver;

    private static final class Ring extends IntrusiveList<Lane> {}

    Backlog(EngineSettings settings, Throttle throttle) {
        this.settings = settings.scheduling();
        this.throttle = throttle;
        this.dropsTasks = settings.queueTimeout() > 0
                || settings.policy() == RejectionPolicy.DISCARD_OLDEST
                || settings.policy() == RejectionPolicy.CUSTOM;
        Arrays.setAll(withoutKey, priority -> new Lane(null, false));
        Arrays.setAll(turns, priority -> new Ring());
    }

    // Tasks that come and go

    Lane laneOf(Task task) {
        Lane own = task.lane;
        return own != null ? own : task.has(Trait.RESUMES) ? parts : withoutKey[task.priority()];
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
        if (task.lane != null) {
            index(task, lane);
        }
        // A lane that has had its turn goes to the back.
        if (from.waitsForRoom() && !task.state.waitsForRoom()) {
            RoomLine.leave(lane);
        }

        if (from.isInBacklog() && task.state.hasThreadOrSlot() && lane.next != null) {
            IntrusiveList.move(lane, null);
        }
        refresh(lane);
    }

    private void index(Task task, Lane lane) {
        if (task.keyed == null) {
            task.keyed = new TaskEntry(task);
        }
        TaskState state = task.state;
        IntrusiveList.move(
                task.keyed,
                state.waitsForRoom()
                        ? keyedForRoom
                        : state.waitsForTurn() ? keyedForTurn : task.holdsKey ? lane.holding : null);
    }

    /** Gives up the key and the lane of a task that has ended, and whose body has returned. */
    void release(Task task) {
        Lane lane = task.lane;
        if (lane != null && !task.hasLeftLane) {

            lane.calls -= task.holdsKey && !task.has(Trait.IS_ITEM) ? 1 : 0;
            lane.bodies -= task.holdsKey && !task.has(Trait.HAS_ITEMS) ? 1 : 0;
            task.holdsKey = false;
            task.hasLeftLane = true;
            lane.users.decrementAndGet();
            index(task, lane);
            refresh(lane);
        }
    }

    // What a key allows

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
        int max = settings.maxRunningPerKey();
        boolean keyIsFree = head.holdsKey
                || ((head.has(Trait.IS_ITEM) || lane.calls < max) && (head.has(Trait.HAS_ITEMS) || lane.bodies < max));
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
            if (ring.size() > 0) {
                return ring.first();
            }
        }
        return null;
    }

    /** Chooses the task that gets the next slot. There must be a {@link #firstLane}. */
    Task takeNext() {
        Task highest = requireNonNull(requireNonNull(firstLane()).head());
        Task lower = null;
        for (int priority = highest.priority() + 1; priority < PRIORITIES; priority++) {
            Lane lane = turns[priority].first();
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

    /** A task that may start, and that a deferred one is waiting for or is itself. */
    @Nullable
    Task firstBeforeDeferred() {
        Lane.InLine first = withDeferred.first();
        return first == null ? null : first.lane().head();
    }

    /** The task that a key which has used up its share loses under {@code discard-oldest}. */
    @Nullable
    Task victimOfOwnKey(Task newcomer) {

        Task victim = laneOf(newcomer).queued.first();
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
                head == null || !mayStart
                        ? null
                        : head.state.waitsForRoom() ? lineOf(head).forSlot : turns[head.priority()]);
        IntrusiveList.move(lane.inLine, mayStart && lane.deferred.size() > 0 ? withDeferred : null);
        Task withoutRoom = lane.firstWaitingForRoom();
        if (withoutRoom == null) {
            RoomLine.leave(lane);
        } else {
            lineOf(withoutRoom).join(lane, rankOf(lane));
        }

        if (lane.entry != null) {
            planWake(lane, startsAt);
        }
    }

    private RoomLine lineOf(Task task) {
        return task.state == TaskState.DEFERRED ? deferred : blocked;
    }

    private int rankOf(Lane lane) {
        int places = lane.limited ? lane.queued.size() : 0;
        Integer fixedShare = settings.keyCapacity();
        return fixedShare == null ? places : lane.limited && places >= fixedShare ? 1 : 0;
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

    /** Those that last for ever. */
    List<Lane> lanesWithoutKey() {
        return Stream.concat(Stream.of(withoutKey), Stream.of(parts)).toList();
    }

    private List<Lane> allLanes() {
        return Stream.concat(lanesWithoutKey().stream(), lanes.all().stream()).toList();
    }

    /** Oldest first. */
    List<Task> toList() {
        List<Task> tasks = new ArrayList<>();
        allLanes().forEach(lane -> tasks.addAll(lane.toList()));
        tasks.sort(Comparator.comparingInt(task -> task.ticket - nextTicket));
        return tasks;
    }
}
