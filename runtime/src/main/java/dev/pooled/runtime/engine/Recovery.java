package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Steps of the scheduler that take work over from a thread which cannot finish it.
 *
 * <p>A {@link StackOverflowError} or an {@link OutOfMemoryError} can strike between any two calls. The scheduler's state
 * is sound at each such point, but the thread may have had a duty, such as delivering an outcome. It cannot be trusted
 * to call anything more, so it only stores the error in its task or run and marks the engine as damaged.
 */
final class Recovery {

    private Recovery() {}

    /** Finishes what errors have cut short. Returns the workers that may have missed being woken. */
    static List<Worker> afterErrors(Scheduler scheduler) {
        for (Run run : scheduler.runs.toList()) {
            Throwable error = run.error;
            if (run.unowned) {
                scheduler.prefetch.undoStart(run);
            } else if (error != null) {
                endRun(scheduler, run, error);
            }
        }
        List<Task> inSomeonesHands = scheduler.tasks.in(
                TaskState.HELD,
                TaskState.BLOCKED,
                TaskState.AWAITING_STAGE,
                TaskState.AWAITING_ITEMS,
                TaskState.BACKING_OFF,
                TaskState.ENDED,
                TaskState.HANDED_OFF);
        for (Task task : inSomeonesHands) {
            Throwable error = errorOf(task);
            if (error != null) {
                if (!scheduler.end(task, Outcome.FAILED, error, TaskState.UNDELIVERED)) {
                    scheduler.handOff(task);
                }
                forgetErrors(task);
            }
        }
        scheduler.tasks.repair();
        return searchingWorkers(scheduler);
    }

    private static void endRun(Scheduler scheduler, Run run, Throwable error) {
        if (run.outcome == Outcome.FAILED && run.result == null) {
            run.result = error;
        }
        scheduler.recordEnd(run);
    }

    private static @Nullable Throwable errorOf(Task task) {
        Throwable error = task.error;
        return error != null || task.run == null ? error : task.run.error;
    }

    private static void forgetErrors(Task task) {
        task.error = null;
        if (task.run != null) {
            task.run.error = null;
        }
    }

    /** A worker with no thread may never get one. If it does after all, that thread finds it gone and ends. */
    private static List<Worker> searchingWorkers(Scheduler scheduler) {
        List<Worker> searching = new ArrayList<>();
        for (Worker worker : scheduler.workers.toList()) {
            if (worker.state == Worker.State.SEARCHING && worker.thread == null) {
                scheduler.workers.move(worker, Worker.State.GONE);
            } else if (worker.state == Worker.State.SEARCHING) {
                searching.add(worker);
            }
        }
        return searching;
    }

    /** Does without a thread that is never going to return. Returns the tasks that this abandons. */
    static List<Task> writeOff(Scheduler scheduler, Thread thread) {
        scheduler.prefetch.reclaimAll();
        List<Task> abandoned = new ArrayList<>();
        for (Run run : scheduler.runs.toList()) {
            if (run.thread.thread.equals(thread)) {
                if (scheduler.giveUp(run.task, Refusal.ABANDONED, TaskState.UNDELIVERED)) {
                    abandoned.add(run.task);
                }
                scheduler.removeRun(run);
            }
        }
        for (Task task : scheduler.tasks.in(TaskState.ENDED, TaskState.HANDED_OFF)) {
            if (thread.equals(task.deliverer)) {
                scheduler.handOff(task);
            }
        }
        for (Worker worker : scheduler.workers.toList()) {
            ThreadState state = worker.thread;
            if (state != null && state.thread.equals(thread)) {
                scheduler.workers.move(worker, Worker.State.GONE);
            }
        }
        return abandoned;
    }
}
