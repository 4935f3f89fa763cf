package dev.pooled.runtime.scheduler;

import static java.util.Objects.requireNonNull;

import dev.pooled.UnfinishedTask;
import dev.pooled.UnfinishedTasks;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The oldest tasks in each state. It is filled under the lock, in a time that does not grow with the queue's length. */
public final class TaskListing {

    private static final Comparator<Activity> YOUNGEST_FIRST = Comparator.comparingLong(Activity::ageNanos);

    private final int limit;
    private final long now;
    private final Map<UnfinishedTask.State, Integer> counts = new EnumMap<>(UnfinishedTask.State.class);
    private final Map<UnfinishedTask.State, Queue<Activity>> oldest = new EnumMap<>(UnfinishedTask.State.class);

    TaskListing(Scheduler scheduler, int limit, long now) {
        this.limit = limit;
        this.now = now;
        for (UnfinishedTask.State state : UnfinishedTask.State.values()) {
            counts.put(state, 0);
            oldest.put(state, new PriorityQueue<>(YOUNGEST_FIRST));
        }
        for (Activity started : Activity.listStarted(scheduler, now)) {
            counts.merge(started.state(), 1, Integer::sum);
            keepIfOld(started);
        }
        for (TaskState state : TaskState.values()) {
            UnfinishedTask.State waiting = waitingAs(state);
            if (waiting != null) {
                counts.merge(waiting, scheduler.tasks.count(state), Integer::sum);
            }
        }
        for (TaskState state :
                List.of(TaskState.READY, TaskState.HELD, TaskState.BACKING_OFF, TaskState.AWAITING_ITEMS)) {
            keepOldest(requireNonNull(scheduler.tasks.listOf(state)), task -> task);
        }
        Backlog backlog = scheduler.tasks.backlog;
        keepOldest(backlog.keyedForTurn, entry -> entry.task);
        keepOldest(backlog.keyedForRoom, entry -> entry.task);
        for (Lane lane : backlog.lanesWithoutKey()) {
            List.of(lane.continuing, lane.queued, lane.deferred, lane.blocked)
                    .forEach(list -> keepOldest(list, task -> task));
        }
    }

    private static UnfinishedTask.@Nullable State waitingAs(TaskState state) {
        return switch (state) {
            case HELD -> UnfinishedTask.State.AWAITING_COMMIT;
            case BLOCKED, DEFERRED -> UnfinishedTask.State.AWAITING_ROOM;
            case QUEUED, WAITING_SUBTASK, RETRY_DUE, READY -> UnfinishedTask.State.QUEUED;
            case AWAITING_ITEMS -> UnfinishedTask.State.AWAITING_ITEMS;
            case BACKING_OFF -> UnfinishedTask.State.AWAITING_RETRY;
            default -> null;
        };
    }

    /** Each list has its oldest tasks first. */
    private <N extends IntrusiveList.Node<N>> void keepOldest(IntrusiveList<N> list, Function<N, Task> taskOf) {
        N node = list.first();
        while (node != null && keepIfOld(taskOf.apply(node))) {
            node = node.next;
        }
    }

    private boolean keepIfOld(Task waiting) {
        Run failed = waiting.state == TaskState.BACKING_OFF ? waiting.run : null;
        long since = failed == null
                ? waiting.waitingSince(waiting.submittedAt)
                : Math.max(failed.ending.time(), failed.beganAt);
        return keepIfOld(new Activity(requireNonNull(waitingAs(waiting.state)), waiting, null, now - since));
    }

    private boolean keepIfOld(Activity activity) {
        Queue<Activity> kept = requireNonNull(oldest.get(activity.state()));
        Activity youngest = kept.peek();
        if (kept.size() == limit && (youngest == null || youngest.ageNanos() >= activity.ageNanos())) {
            return false;
        }
        kept.add(activity);
        if (kept.size() > limit) {
            kept.remove();
        }
        return true;
    }

    /** Call with no lock held. */
    public UnfinishedTasks describe() {
        return new UnfinishedTasks(
                Collections.unmodifiableMap(counts),
                oldest.values().stream()
                        .flatMap(kept -> kept.stream().sorted(YOUNGEST_FIRST.reversed()))
                        .map(Activity::describe)
                        .toList());
    }
}
