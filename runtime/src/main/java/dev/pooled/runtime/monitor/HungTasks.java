package dev.pooled.runtime.monitor;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.UnfinishedTask;
import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.scheduler.Activity;
import dev.pooled.runtime.scheduler.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the tasks that have been stuck for two checks in a row, and reports each of them once. */
final class HungTasks {

    static final int MAX_NAMED = 100;
    private static final int MAX_MDC_CHARS = 500;

    private final Engine engine;
    private final long hungAfter;

    private Set<Task> overdue = Set.of();
    private final Set<Task> reported = new HashSet<>();

    HungTasks(Engine engine, Duration hungAfter) {
        this.engine = engine;
        this.hungAfter = NANOSECONDS.convert(hungAfter);
    }

    /** Describes the tasks that have not been reported yet, if there are any. */
    Optional<String> check() {
        List<Activity> now = engine.activities().stream()
                .filter(activity -> activity.ageNanos() >= hungAfter)
                .sorted(Comparator.comparingLong(Activity::ageNanos).reversed())
                .toList();
        List<Activity> fresh = now.stream()
                .filter(activity -> overdue.contains(activity.task()) && !reported.contains(activity.task()))
                .toList();
        overdue = now.stream().map(Activity::task).collect(Collectors.toSet());
        reported.retainAll(overdue);
        fresh.forEach(activity -> reported.add(activity.task()));
        return fresh.isEmpty() ? Optional.empty() : Optional.of(describe(fresh));
    }

    /** Whether any task that has been reported is still stuck. */
    boolean anyLeft() {
        return !reported.isEmpty();
    }

    /** Tasks that are stuck in the same place share one stack. */
    private String describe(List<Activity> stuck) {
        Map<List<StackTraceElement>, List<UnfinishedTask>> byStack = stuck.stream()
                .limit(MAX_NAMED)
                .map(Activity::describe)
                .collect(Collectors.groupingBy(UnfinishedTask::stack, LinkedHashMap::new, Collectors.toList()));
        List<String> lines = new ArrayList<>();
        byStack.forEach((stack, tasks) -> {
            tasks.forEach(task -> lines.add((lines.isEmpty() ? "" : "It ") + Texts.forLog(describe(task))));
            stack.forEach(frame -> lines.add("\tat " + frame));
        });
        if (stuck.size() > MAX_NAMED) {
            lines.add((stuck.size() - MAX_NAMED) + " more tasks are stuck. Pool.unfinishedTasks lists them.");
        }
        return String.join("\n", lines);
    }

    private String describe(UnfinishedTask task) {

        String what = task.method() + " for " + task.age().toSeconds() + " s"
                + (task.thread() == null ? "" : " on " + task.thread())
                + (task.mdc().isEmpty()
                        ? ""
                        : ", with the MDC " + Texts.truncate(task.mdc().toString(), MAX_MDC_CHARS))
                + ". ";
        String timeout = Keys.of(engine.pool(), "run-timeout");
        return switch (task.state()) {
            case AWAITING_STAGE ->
                "has been waiting for the stage returned by " + what + "Set " + timeout + " to end such tasks.";
            case IN_CALLBACKS -> "has been running the callbacks of " + what + "Move slow work to an ...Async stage.";
            default -> "has been running " + what + "Set " + timeout + " to interrupt such tasks.";
        };
    }
}
