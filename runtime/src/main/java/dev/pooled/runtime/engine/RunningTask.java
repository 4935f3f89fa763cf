package dev.pooled.runtime.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** A task whose body is running, and for how long it has been. Read while it runs, so a close estimate. */
public record RunningTask(String name, Thread thread, long ageNanos) {

    static List<RunningTask> oldestOf(List<Task> tasks, int limit, long now) {
        List<RunningTask> running = new ArrayList<>();
        for (Task task : tasks) {
            Thread thread = task.thread;

            if (thread != null && task.timing) {
                running.add(new RunningTask(task.describe(true).name(), thread, now - task.since));
            }
        }
        running.sort(Comparator.comparingLong(RunningTask::ageNanos).reversed());
        return List.copyOf(running.subList(0, Math.min(limit, running.size())));
    }

    /** The thread's stack at this moment, one frame a line. */
    public String stack() {
        return Arrays.stream(thread.getStackTrace())
                .map(frame -> "\tat " + frame)
                .collect(Collectors.joining("\n"));
    }
}
