package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Something that a task has been doing for a while. It is read as it goes on, so it is a close estimate.
 *
 * @param thread the thread that does it, which a pending stage does not have
 */
public record Activity(Kind kind, Task task, @Nullable Thread thread, long ageNanos) {

    /** What the task is doing. */
    public enum Kind {
        /** Its body is running. */
        BODY,
        /** The stage that its body returned is unfinished. */
        STAGE,
        /** Observers, or the callbacks of its future, are running. */
        CALLBACKS
    }

    static List<Activity> listAll(Scheduler scheduler, long now) {
        List<Activity> activities = new ArrayList<>();
        for (Run run : scheduler.runs.toList()) {
            long beganAt = run.beganAt;
            if (beganAt != Run.NOT_BEGUN) {
                activities.add(new Activity(Kind.BODY, run.task, run.thread.thread, now - beganAt));
            }
        }
        for (Task task : scheduler.tasks.in(TaskState.AWAITING_STAGE)) {
            activities.add(new Activity(Kind.STAGE, task, null, now - requireNonNull(task.run).beganAt));
        }
        for (Task task : scheduler.tasks.in(TaskState.ENDED, TaskState.HANDED_OFF)) {
            Thread deliverer = task.deliverer;
            if (deliverer != null) {
                activities.add(new Activity(Kind.CALLBACKS, task, deliverer, now - task.deliveryBeganAt));
            }
        }
        return activities;
    }

    /** The task's code, as {@code Class#method}. */
    public String name() {
        return task.describe(true).name();
    }

    public String threadName() {
        return thread == null ? "" : thread.getName();
    }

    /** The thread's stack at this moment, one frame a line. */
    public String stack() {
        return Arrays.stream(thread == null ? new StackTraceElement[0] : thread.getStackTrace())
                .map(frame -> "\tat " + frame)
                .collect(Collectors.joining("\n"));
    }
}
