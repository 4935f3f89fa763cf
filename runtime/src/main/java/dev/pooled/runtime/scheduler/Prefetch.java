package dev.pooled.runtime.scheduler;

/**
 * Starts a worker's next task in the step that finishes a brief one, so that the worker locks once for each task and not
 * twice.
 *
 * <p>The worker has an outcome to deliver first, so this is done only if that has no callbacks. One can still be attached
 * at the last moment, and may block. So until the worker has picked the prefetched run up, the pool can <em>reclaim</em> it:
 * the task is ready again, and the worker counts as delivering, as if nothing had been prefetched.
 */
public final class Prefetch {

    private final Scheduler scheduler;
    private final EngineSettings settings;
    private final Tasks tasks;
    private final Workers workers;
    private final Execution execution;

    /** Whether any worker has prefetched since {@link #reclaimAll}. */
    private boolean used;

    Prefetch(Scheduler parts) {
        this.scheduler = parts;
        this.settings = parts.settings;
        this.tasks = parts.tasks;
        this.workers = parts.workers;
        this.execution = parts.execution;
    }

    /** Starts a worker's next run after one that it has finished. Returns false if the worker has to ask for that later. */
    boolean tryAfter(Run finished, Worker worker) {
        // A failure has observers, and a subtask may end the work that it belongs to.
        if (!finished.wasBriefSuccess() || finished.task.has(Trait.SUBTASK) || finished.task.hasCallbacks()) {
            return false;
        }
        // A start sets a deadline and takes permits, which would be wrong by the time that it is reclaimed.
        if (scheduler.needsTime() || settings.threadPerTask()) {
            return false;
        }

        if (tasks.firstReady() == null) {
            scheduler.dispatch();
        }
        Task next = tasks.firstReady();
        if (next == null || !canBeReclaimed(next)) {
            return false;
        }
        Run run = worker.newRun(next);
        run.unowned = true;
        execution.start(run);
        // The lock publishes the run. A needless write would take a cache line from the callers.
        worker.prefetched.setPlain(run);
        run.unowned = false;
        if (!used) {
            used = true;
        }
        return true;
    }

    /** A retry has been counted, a subtask's parent waits for its body, and a task must not be overtaken within its key. */
    private boolean canBeReclaimed(Task task) {
        return !task.hasStarted()
                && !task.has(Trait.SUBTASK)
                && (task.lane == null || settings.scheduling().maxRunningPerKey() == 1);
    }

    /** Whether the timer has to call {@link #reclaimAll}. */
    boolean needsCheck() {
        return used;
    }

    void reclaimAll() {
        if (used) {
            workers.listBusy().forEach(this::reclaim);
            used = false;
        }
    }

    /** If the worker has picked its run up already, it has also finished the delivery before that. */
    public void reclaim(Worker worker) {
        Run run = worker.prefetched.getAndSet(null);
        if (run != null) {
            run.unowned = true;
            workers.move(worker, Worker.State.DELIVERING);
            undoStart(run);
        } else if (worker.state == Worker.State.RUNNING) {
            execution.collectDelivery(worker);
        }
    }

    /** {@link Recovery} calls this too, for a run that an error has left with no owner. */
    void undoStart(Run run) {
        Task task = run.task;
        if (task.run == run && task.state == TaskState.RUNNING) {
            tasks.move(task, TaskState.READY);
            task.run = null;
        }
        execution.removeRun(run);
    }
}
