package dev.pooled.runtime.scheduler;

import static java.util.Objects.requireNonNull;

import dev.pooled.UnfinishedTask;
import dev.pooled.runtime.base.Texts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Something that a task has been doing for a while. It is read as it goes on, so it is a close estimate.
 *
 * @param thread the thread that does it, if any
 */
public record Activity(
        UnfinishedTask.State state, Task task, @Nullable Thread thread, long ageNanos) {

    /** The bodies, returned stages and callbacks that are under way. */
    static List<Activity> listStarted(Scheduler scheduler, long now) {
        // Otherwise a task might be listed as running too soon, or as in its callbacks for too long.
        scheduler.prefetch.reclaimAll();
        List<Activity> activities = new ArrayList<>();
        for (Run run : scheduler.runs.toList()) {
            long beganAt = run.beganAt;
            activities.add(new Activity(
                    UnfinishedTask.State.RUNNING, run.task, run.thread, beganAt == Run.NOT_BEGUN ? 0 : now - beganAt));
        }
        for (Task task : scheduler.tasks.in(TaskState.AWAITING_STAGE)) {
            activities.add(new Activity(
                    UnfinishedTask.State.AWAITING_STAGE, task, null, now - requireNonNull(task.run).beganAt));
        }
        for (Task task : scheduler.tasks.in(TaskState.ENDED, TaskState.HANDED_OFF)) {
            Thread deliverer = task.deliverer;
            if (deliverer != null) {
                activities.add(
                        new Activity(UnfinishedTask.State.IN_CALLBACKS, task, deliverer, now - task.deliveryBeganAt));
            }
        }
        return activities;
    }

    /** Call with no lock held, since it reads a stack and turns the application's MDC values into text. */
    public UnfinishedTask describe() {
        Map<String, String> mdc = new TreeMap<>();
        task.mdc().forEach((key, value) -> mdc.put(key, Texts.of(value)));
        return new UnfinishedTask(
                task.signature(),
                state,
                Duration.ofNanos(Math.max(ageNanos, 0)),
                task.attempt(),
                Collections.unmodifiableMap(mdc),
                thread == null ? null : thread.getName(),
                thread == null ? List.of() : List.of(thread.getStackTrace()));
    }
}
