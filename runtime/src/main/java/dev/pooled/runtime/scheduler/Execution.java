package dev.pooled.runtime.scheduler;

import dev.pooled.Outcome;
import dev.pooled.runtime.base.Alarm;
import org.jspecify.annotations.Nullable;

/** The steps from the start of a task to the delivery of its outcome. */
public final class Execution {

    private final Scheduler scheduler;
    private final EngineSettings settings;
    private final Tasks tasks;
    private final Runs runs;
    private final Workers workers;
    private final Throttle throttle;
    private final Counters counters;

    Execution(Scheduler parts) {
        this.scheduler = parts;
        this.settings = parts.settings;
        this.tasks = parts.tasks;
        this.runs = parts.runs;
        this.workers = parts.workers;
        this.throttle = parts.throttle;
        this.counters = parts.counters;
    }

    // Running

    /** Gives a worker the next ready task, or tells it how to wait for one. */
    public Worker.Order next(Worker worker, boolean keepAliveOver) {
        collectDelivery(worker);
        if (!workers.mayTakeTask(worker)) {
            return Worker.Order.LEAVE;
        }
        Task task = tasks.firstReady();
        if (task == null) {
            return workers.rest(worker, keepAliveOver, scheduler.shutdown.isStopped());
        }
        Run run = worker.newRun(task);
        start(run);
        workers.move(worker, Worker.State.RUNNING);
        worker.run = run;
        worker.maySpin = true;
        return Worker.Order.RUN;
    }

    /** Starts a task on the thread that is taking this step, which may be one of this pool's own workers. */
    Verdict startHere(Run run, @Nullable Worker own) {
        start(run);
        counters.callerRuns++;
        if (own != null && own.isDelivering()) {
            workers.move(own, Worker.State.RUNNING);
            run.interruptsDelivery = true;
        }
        return Verdict.RUN_HERE;
    }

    void start(Run run) {
        Task task = run.task;
        run.timesOutAt = Alarm.afterTimeout(throttle.now, settings.runTimeout());
        // Only attempts count against a rate.
        if (throttle.limitsRate() && !task.has(Trait.RESUMES) && !task.has(Trait.HAS_ITEMS)) {
            counters.paced += throttle.takePermits(task.limitedLane()) ? 1 : 0;
        }
        Task parent = task.options().parent();
        Lane key = (parent == null ? task : parent).limitedLane();
        if (runs.isEmpty()) {
            counters.busyUntil = Math.max(counters.busyUntil, task.submittedAt);
        }
        runs.add(run);
        tasks.move(task, TaskState.RUNNING);
        task.run = run;
        counters.retries += task.attempt() > 1 ? 1 : 0;
        task.origin.pool = settings.pool();
        if (key != null) {
            task.origin.key = key;
        }
    }

    /** Frees what a body held, and may {@link Prefetch} its worker's next task. Returns false if the task had ended meanwhile. */
    public boolean finish(Run run) {
        Worker worker = run.hasSlot || run.interruptsDelivery ? run.worker : null;
        if (worker == null || worker.state != Worker.State.RUNNING) {
            return recordEnd(run);
        }
        collectDelivery(worker);
        boolean undecided = recordEnd(run);
        if (undecided && scheduler.prefetch.tryAfter(run, worker)) {
            return true;
        }
        workers.move(worker, Worker.State.DELIVERING);
        if (settings.threadPerTask() && run.hasSlot) {
            // The thread will run no other task. Its slot is passed on while it still counts.
            scheduler.dispatch();
            workers.replace(worker);
        }
        return undecided;
    }

    /** The part of {@link #finish} that does not concern the thread, which may have gone on to other things. */
    boolean recordEnd(Run run) {
        Task task = run.task;
        boolean undecided = task.state == TaskState.RUNNING && task.run == run;
        if (undecided && run.ending.result() instanceof Continuation continuation) {
            run.continuation = continuation;
            tasks.move(task, task.has(Trait.HAS_ITEMS) ? TaskState.AWAITING_ITEMS : TaskState.AWAITING_STAGE);
        } else if (undecided) {
            endAttempt(run, run.ending);
        }
        if (removeRun(run)) {
            recordTimes(run);
        }
        return undecided;
    }

    private void recordTimes(Run run) {
        long beganAt = run.beganAt;
        long endedAt = run.ending.time();
        if (run.task.isTimed() && beganAt != Run.NOT_BEGUN && endedAt >= beganAt) {
            counters.completed++;
            counters.waitNanos += beganAt - run.task.waitingSince(run.task.submittedAt);
            counters.keyWaitNanos += run.task.keyWaitNanos();
            counters.runNanos += endedAt - beganAt;
            counters.busyNanos += Math.max(endedAt - counters.busyUntil, 0);
            counters.busyUntil = Math.max(counters.busyUntil, endedAt);
            scheduler.pace.record(endedAt - beganAt);
        }
    }

    /**
     * Counts what a run has done as a task that succeeded, and lets it go on to its task's next unit of work. Returns false,
     * and changes nothing, if that unit has to take its turn like a new task.
     */
    public boolean repeat(Run run) {
        Task task = run.task;
        if (task.state != TaskState.RUNNING
                || run.timesOutAt <= throttle.now
                || !scheduler.placement.mayKeepSlot(task)) {
            return false;
        }
        recordTimes(run);
        counters.submitted++;
        counters.outcomes[Outcome.SUCCEEDED.ordinal()]++;
        task.submittedAt = run.ending.time();
        run.beganAt = Run.NOT_BEGUN;
        task.repeated();
        restartTimeout(run);
        return true;
    }

    /** Gives an attempt its whole {@code run-timeout} from now on, unless it is over. */
    public void restartTimeout(Run run) {
        Task task = run.task;
        if (settings.runTimeout() > 0 && task.run == run && task.state.isInAttempt()) {
            run.timesOutAt = Alarm.afterTimeout(throttle.now, settings.runTimeout());
            IntrusiveList.moveToEnd(run);
            IntrusiveList.moveToEnd(task);
        }
    }

    /** Returns false if the run had been removed already. */
    boolean removeRun(Run run) {
        boolean removed = runs.remove(run);
        tasks.settle(run.task);
        Task parent = run.task.options().parent();
        if (parent != null) {
            tasks.settle(parent);
        }
        return removed;
    }

    // Ending

    /**
     * Ends an attempt, unless it is over already. If another is to follow, the caller has to clean up after this one and then call
     * {@link #cleanedUp}. Otherwise it has to deliver the outcome, unless it is the timer.
     */
    public boolean endAttempt(Run run, Run.Ending ending) {
        Task task = run.task;
        if (task.run != run || !task.state.isInAttempt()) {
            return false;
        }
        if (!ending.isRetried()) {
            return tasks.end(
                    task,
                    ending.outcome(),
                    ending.result(),
                    ending.outcome() == Outcome.TIMED_OUT ? TaskState.UNDELIVERED : TaskState.ENDED);
        }
        run.retryAt = ending.retryAt();
        task.ticket = tasks.backlog.newTicket();
        task.cleaningUp = true;
        task.failedAttempts = task.attempt();
        tasks.move(task, TaskState.BACKING_OFF);
        return true;
    }

    public void cleanedUp(Task task) {
        task.cleaningUp = false;
        tasks.settle(task);
    }

    /** Returns false if the task has ended already, or has started and may not be cancelled then. Else the caller has to deliver. */
    public boolean cancel(Task task, boolean evenIfStarted) {
        return (evenIfStarted || !task.hasStarted()) && tasks.end(task, Outcome.CANCELLED, null, TaskState.ENDED);
    }

    /** An attempt that is past {@code run-timeout}, for the timer to end. */
    public @Nullable Run firstOverdue() {
        Run run = tasks.firstInAttempt();
        return run != null && run.timesOutAt <= throttle.now ? run : null;
    }

    /** A body to interrupt. Its task has timed out, or was cancelled without an interrupt and holds a thread all the same. */
    public @Nullable Run takeOverdueRun() {
        Run run = runs.firstInTime();
        if (run == null || run.timesOutAt > throttle.now || run.task.state == TaskState.RUNNING) {
            return null;
        }
        runs.markOverdue(run);
        return run;
    }

    // Delivering

    /** Passes the delivery of an outcome on to a callback thread. */
    public void handOff(Task task) {
        if (task.state.isBeingDelivered()) {
            tasks.move(task, TaskState.UNDELIVERED);
            task.deliverer = null;
        }
    }

    /** The next task for the timer to give to a callback thread. */
    public @Nullable Task takeUndelivered() {
        Task task = tasks.firstUndelivered();
        if (task != null) {
            tasks.move(task, TaskState.HANDED_OFF);
        }
        return task;
    }

    /** Returns false if the outcome had been delivered before. */
    public boolean delivered(Task task) {
        boolean isNews = task.state != TaskState.DONE;
        if (isNews) {
            tasks.move(task, TaskState.DONE);
        }
        return isNews;
    }

    /** Takes note of the outcome that a worker has delivered since its last step, if any. */
    void collectDelivery(Worker worker) {
        Task task = worker.delivered;
        if (task != null) {
            delivered(task);
            worker.delivered = null;
        }
    }
}
