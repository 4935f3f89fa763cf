package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.pooled.UnfinishedTask;
import dev.pooled.UnfinishedTasks;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The oldest tasks in each state. It is filled under the engine's lock, in a time that does not grow with the queue's length. */
final class TaskListing {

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
        scheduler
                .tasks
                .in(TaskState.READY, TaskState.HELD, TaskState.BACKING_OFF, TaskState.AWAITING_ITEMS)
                .forEach(this::keepIfOld);
        for (Lane lane : scheduler.tasks.backlog.allLanes()) {
            keepOldest(lane.continuing);
            keepOldest(lane.queued);
            keepOldest(lane.waitingForRoom);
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

    /** A lane's lists have their oldest tasks first. */
    private void keepOldest(IntrusiveList<Task> list) {
        Task task = list.first();
        while (task != null && keepIfOld(task)) {
            task = task.next;
        }
    }

    private boolean keepIfOld(Task waiting) {
        Run failed = waiting.state == TaskState.BACKING_OFF ? waiting.run : null;
        long since = failed == null ? waiting.submittedAt : Math.max(failed.endedAt, failed.beganAt);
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
    UnfinishedTasks describe() {
        return new UnfinishedTasks(
                Collections.unmodifiableMap(counts),
                oldest.values().stream()
                        .flatMap(kept -> kept.stream().sorted(YOUNGEST_FIRST.reversed()))
                        .map(Activity::describe)
                        .toList());
    }
}
