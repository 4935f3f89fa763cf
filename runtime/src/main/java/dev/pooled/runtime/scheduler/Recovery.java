package dev.pooled.runtime.scheduler;

import dev.pooled.Outcome;
import dev.pooled.runtime.base.Alarm;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The steps that take work over from a thread which cannot finish it.
 *
 * <p>A {@link StackOverflowError} or an {@link OutOfMemoryError} can strike between any two calls. The scheduler's state
 * is sound at each such point, but the thread may have had a duty, such as delivering an outcome. It cannot be trusted
 * to call anything more, so it only stores the error in its task or run and in the engine.
 */
public final class Recovery {

    private final Tasks tasks;
    private final Runs runs;
    private final Workers workers;
    private final Execution execution;
    private final Prefetch prefetch;

    Recovery(Scheduler parts) {
        this.tasks = parts.tasks;
        this.runs = parts.runs;
        this.workers = parts.workers;
        this.execution = parts.execution;
        this.prefetch = parts.prefetch;
    }

    /** Finishes what errors have cut short. Returns the workers that may have missed being woken. */
    public List<Worker> afterErrors() {
        for (Run run : runs.toList()) {
            if (run.unowned) {
                prefetch.undoStart(run);
            } else if (run.error != null) {
                run.ending = run.ending.time() == Run.NOT_BEGUN
                        ? new Run.Ending(Run.NOT_BEGUN, Outcome.FAILED, run.error, Alarm.NEVER)
                        : run.ending;
                execution.recordEnd(run);
            }
        }
        tasks.in(
                        TaskState.HELD,
                        TaskState.BLOCKED,
                        TaskState.AWAITING_STAGE,
                        TaskState.AWAITING_ITEMS,
                        TaskState.BACKING_OFF,
                        TaskState.ENDED,
                        TaskState.HANDED_OFF)
                .forEach(this::takeOverIfStruck);
        tasks.repair();
        // A worker with no thread may never get one. If it does after all, that thread finds it gone and ends.
        searching().filter(worker -> worker.thread == null).forEach(worker -> workers.move(worker, Worker.State.GONE));
        return searching().toList();
    }

    private void takeOverIfStruck(Task task) {
        Run run = task.run;
        Throwable error = task.error != null || run == null ? task.error : run.error;
        if (error == null) {
            return;
        }
        if (!tasks.end(task, Outcome.FAILED, error, TaskState.UNDELIVERED)) {
            execution.handOff(task);
        }
        task.error = null;
        if (run != null) {
            run.error = null;
        }
    }

    private Stream<Worker> searching() {
        return workers.toList().stream().filter(worker -> worker.state == Worker.State.SEARCHING);
    }

    /** Does without a thread that is never going to return. Returns the tasks that this abandons. */
    public List<Task> writeOff(Thread thread) {
        prefetch.reclaimAll();
        List<Task> abandoned = new ArrayList<>();
        for (Run run : runs.toList()) {
            if (thread.equals(run.thread)) {
                if (tasks.giveUp(run.task, Refusal.ABANDONED, TaskState.UNDELIVERED)) {
                    abandoned.add(run.task);
                }
                execution.removeRun(run);
            }
        }
        tasks.in(TaskState.ENDED, TaskState.HANDED_OFF).stream()
                .filter(task -> thread.equals(task.deliverer))
                .forEach(execution::handOff);
        workers.toList().stream()
                .filter(worker -> thread.equals(worker.thread))
                .forEach(worker -> workers.move(worker, Worker.State.GONE));
        return abandoned;
    }
}
