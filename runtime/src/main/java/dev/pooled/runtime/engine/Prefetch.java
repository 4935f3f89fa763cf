package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

/**
 * Starts a worker's next task in the step that finishes a brief one, so that the worker locks once for each task and not
 * twice. Guarded by the engine's lock.
 *
 * <p>The worker has an outcome to deliver first, so this is done only if that has no callbacks. One can still be attached
 * at the last moment, and may block. So until the worker has picked the prefetched run up, the pool can take it back.
 */
final class Prefetch {

    private final Scheduler scheduler;
    private final Tasks tasks;

    /** Whether any worker has prefetched since {@link #settleAll}. */
    private boolean unsettled;

    Prefetch(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.tasks = scheduler.tasks;
    }

    /** Asked before the step, with no lock held. A failure has observers, and a subtask may end the work that it belongs to. */
    static boolean mayFollow(Run run) {
        return run.wasBriefSuccess() && !run.task.kind().isSubtask() && !run.task.hasCallbacks();
    }

    /** Starts a worker's next run. Returns false if the worker has to ask for that later. */
    boolean tryFor(Worker worker) {
        if (tasks.firstReady() == null) {
            scheduler.dispatch();
        }
        Task next = tasks.firstReady();
        if (next == null || !mayBeTakenBack(next)) {
            return false;
        }
        Run run = new Run(next, requireNonNull(worker.thread), true);
        worker.prefetchedExpiry = next.deadline;
        scheduler.start(run);
        worker.prefetched.setPlain(run);
        if (!unsettled) {
            unsettled = true;
        }
        return true;
    }

    /** Any other start would leave a trace: a permit, the count of retries, or a body that its parent waits for. */
    private boolean mayBeTakenBack(Task task) {
        return !scheduler.throttle.limitsRate()
                && !task.hasStarted()
                && !task.kind().isSubtask();
    }

    boolean isUnsettled() {
        return unsettled;
    }

    void settleAll() {
        if (unsettled) {
            scheduler.workers.listBusy().forEach(this::settle);
            unsettled = false;
        }
    }

    /** Takes back a run that the worker has not picked up, and notes the end of its delivery if that has come. */
    void settle(Worker worker) {
        Run run = worker.prefetched.getAndSet(null);
        if (run != null) {
            try {
                takeBack(run, worker);
            } catch (Throwable error) {
                run.error = error;
                throw error;
            }
        } else if (worker.state == Worker.State.RUNNING) {
            scheduler.collectDelivery(worker);
        }
    }

    private void takeBack(Run run, Worker worker) {
        Task task = run.task;
        if (task.state == TaskState.RUNNING) {
            tasks.makeFirstReady(task);
            task.run = null;
            task.deadline = worker.prefetchedExpiry;
        }
        scheduler.removeRun(run);
        scheduler.workers.move(worker, Worker.State.DELIVERING);
    }
}
