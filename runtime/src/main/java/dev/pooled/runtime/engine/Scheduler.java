package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import org.jspecify.annotations.Nullable;

/**
 * The rules of a pool, as a state machine. It takes no lock, touches no thread and reads no clock. {@link Engine} tells
 * it the time, calls one of the steps here, in {@link Admission} or in {@link Shutdown}, calls {@link #dispatch}, and then
 * acts on the result.
 */
final class Scheduler {

    final Counters counters = new Counters();
    final Waiters waiters = new Waiters();

    final Runs runs = new Runs();
    final Pace pace = new Pace();
    final Throttle throttle;
    final Tasks tasks;
    final Workers workers;
    final Placement placement;
    final Shutdown shutdown;
    final Admission admission;
    final Prefetch prefetch;

    /** Work apart from any task, such as completing a future whose delivery is slow, or writing a stored task's end. */
    int otherWork;

    private final EngineSettings settings;

    Scheduler(EngineSettings settings) {
        this.settings = settings;
        this.throttle = new Throttle(settings.scheduling());
        this.tasks = new Tasks(settings, counters, waiters, throttle);
        this.workers = new Workers(settings, pace);
        this.placement = new Placement(settings, tasks, runs, workers, throttle);
        this.shutdown = new Shutdown(this);
        this.admission = new Admission(this, settings);
        this.prefetch = new Prefetch(this, settings);
    }

    /** Whether anything depends on the time. If not, the engine saves reading the clock. */
    boolean needsTime() {
        return settings.hasTimeout() || throttle.limitsRate() || tasks.count(TaskState.BACKING_OFF) > 0;
    }

    /** What has been waiting for this time goes before the step that follows. */
    void setTime(long now) {
        throttle.now = now;
        Task task;
        while (settings.queueTimeout() > 0 && (task = tasks.backlog.ages.oldest()) != null && task.deadline <= now) {
            giveUp(task, Refusal.EXPIRED, TaskState.UNDELIVERED);
        }
        while ((task = tasks.retries.firstDueBy(now)) != null) {
            task.submittedAt = task.deadline;
            tasks.move(task, TaskState.RETRY_DUE);
        }
        tasks.backlog.wakeLanes();
        placement.fill();
    }

    // Running

    /** Gives a worker the next ready task, or tells it how to wait for one. */
    Worker.Order next(Worker worker) {
        collectDelivery(worker);
        if (!workers.mayTakeTask(worker)) {
            return Worker.Order.LEAVE;
        }
        Task task = tasks.firstReady();
        if (task == null) {
            return workers.rest(worker, shutdown.phase() == Shutdown.Phase.STOPPED);
        }
        Run run = new Run(task, requireNonNull(worker.thread), true);
        start(run);
        workers.move(worker, Worker.State.RUNNING);
        worker.run = run;
        worker.maySpin = true;
        return Worker.Order.RUN;
    }

    void start(Run run) {
        Task task = run.task;
        run.deadline = Alarm.afterTimeout(throttle.now, settings.runTimeout());
        if (throttle.limitsRate()) {
            takePermits(task);
        }
        Task parent = task.options().parent();
        Lane key = (parent == null ? task : parent).limitedLane();
        if (runs.isEmpty()) {
            counters.busyUntil = Math.max(counters.busyUntil, task.submittedAt);
        }
        runs.add(run);
        tasks.move(task, TaskState.RUNNING);
        task.deadline = run.deadline;
        if (task.attempt() > 1) {
            counters.retries++;
            task.continuation = null;
        }
        task.run = run;
        if (key != null) {
            task.origin.key = key;
        }
    }

    /** Only attempts count against a rate, and neither a part nor the call of a fan-out is one. */
    private void takePermits(Task task) {
        if (task.kind() == Task.Kind.PART || task.kind() == Task.Kind.FAN_OUT) {
            return;
        }
        boolean paced = throttle.permits.take(throttle.rates.interval(), throttle.now);
        Lane key = task.limitedLane();
        if (key != null) {
            paced |= key.permits.take(throttle.rates.keyInterval(), throttle.now);
        }
        counters.paced += paced ? 1 : 0;
    }

    /**
     * Frees what a body held, and may {@link Prefetch} its worker's next task. Returns false if the task had been ended by
     * someone else in the meantime.
     */
    boolean finish(Run run) {
        Worker worker = run.hasSlot ? run.thread.worker : run.deliveringWorker;
        if (worker == null || worker.state != Worker.State.RUNNING) {
            return recordEnd(run);
        }
        collectDelivery(worker);
        boolean undecided = recordEnd(run);
        if (undecided && run.mayPrefetch && prefetch.tryFor(worker)) {
            return true;
        }
        workers.move(worker, Worker.State.DELIVERING);
        if (settings.threadPerTask() && run.hasSlot) {
            // The thread will run no other task. Its slot is passed on while it still counts.
            dispatch();
            workers.replace(worker);
        }
        return undecided;
    }

    /** The part of {@link #finish} that does not concern the thread, which may have gone on to other things. */
    boolean recordEnd(Run run) {
        Task task = run.task;
        boolean undecided = task.state == TaskState.RUNNING && task.run == run;
        if (undecided && run.result instanceof Continuation continuation) {
            task.continuation = continuation;
            tasks.move(task, task.kind() == Task.Kind.FAN_OUT ? TaskState.AWAITING_ITEMS : TaskState.AWAITING_STAGE);
        } else if (undecided) {
            endAttempt(run, run.outcome, run.result, run.retryAt, TaskState.ENDED);
        }
        if (removeRun(run)) {
            recordTimes(run);
        }
        return undecided;
    }

    private void recordTimes(Run run) {
        long beganAt = run.beganAt;
        if (run.task.isTimed() && beganAt != Run.NOT_BEGUN && run.endedAt >= beganAt) {
            counters.completed++;
            counters.waitNanos += beganAt - run.task.submittedAt;
            counters.runNanos += run.endedAt - beganAt;
            counters.busyNanos += Math.max(run.endedAt - counters.busyUntil, 0);
            counters.busyUntil = Math.max(counters.busyUntil, run.endedAt);
            pace.record(run.endedAt - beganAt);
        }
    }

    /**
     * Counts what a run has done as a task that succeeded, and lets it go on to its task's next unit of work. Returns false,
     * and changes nothing, if that unit has to take its turn like a new task.
     */
    boolean repeat(Run run) {
        Task task = run.task;
        if (task.state != TaskState.RUNNING || task.deadline <= throttle.now || !placement.mayKeepSlot(task)) {
            return false;
        }
        recordTimes(run);
        counters.submitted++;
        counters.outcomes[Outcome.SUCCEEDED.ordinal()]++;
        task.submittedAt = run.endedAt;
        run.beganAt = Run.NOT_BEGUN;
        task.repeated();
        if (settings.runTimeout() > 0) {
            run.deadline = Alarm.afterTimeout(throttle.now, settings.runTimeout());
            task.deadline = run.deadline;
            IntrusiveList.moveToEnd(run);
            IntrusiveList.moveToEnd(task);
        }
        return true;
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
     * Ends an attempt, unless it is over already. If that does not end the task, the caller has to clean up after the
     * attempt and then call {@link #cleanedUp}.
     *
     * @param retryAt when the next attempt is due, or {@link Alarm#NEVER} to end the task
     */
    boolean endAttempt(Run run, Outcome outcome, @Nullable Object result, long retryAt, TaskState to) {
        Task task = run.task;
        if (task.run != run || !task.state.isInAttempt()) {
            return false;
        }
        if (retryAt == Alarm.NEVER) {
            return end(task, outcome, result, to);
        }
        task.deadline = retryAt;
        task.ticket = tasks.backlog.newTicket();
        task.cleaningUp = true;
        task.failedAttempts = task.failedAttempts() + 1;
        tasks.move(task, TaskState.BACKING_OFF);
        return true;
    }

    void cleanedUp(Task task) {
        task.cleaningUp = false;
        tasks.settle(task);
    }

    /**
     * Sets a task's outcome, unless it has one.
     *
     * @param to {@link TaskState#ENDED} if the current thread is going to deliver it, else {@link TaskState#UNDELIVERED}
     */
    boolean end(Task task, Outcome outcome, @Nullable Object result, TaskState to) {
        if (task.outcome != null) {
            return false;
        }
        task.result = result;
        task.refusal = null;
        tasks.move(task, to, outcome);
        return true;
    }

    /** As {@link #end}, for a task that the pool gives up. */
    boolean giveUp(Task task, Refusal refusal, TaskState to) {
        if (task.outcome != null) {
            return false;
        }
        task.refusal = refusal;
        tasks.move(task, to, refusal.outcome);
        return true;
    }

    /** Passes the delivery of an outcome on to a callback thread. */
    void handOff(Task task) {
        if (task.state.isBeingDelivered()) {
            tasks.move(task, TaskState.UNDELIVERED);
            task.deliverer = null;
        }
    }

    /** The next task for the timer to give to a callback thread. */
    @Nullable
    Task takeUndelivered() {
        Task task = tasks.firstUndelivered();
        if (task != null) {
            tasks.move(task, TaskState.HANDED_OFF);
        }
        return task;
    }

    void delivered(Task task) {
        if (task.state != TaskState.DONE) {
            tasks.move(task, TaskState.DONE);
        }
    }

    /** Takes note of the outcome that a worker has delivered since its last step, if any. */
    void collectDelivery(Worker worker) {
        Task task = worker.delivered;
        if (task != null) {
            delivered(task);
            worker.delivered = null;
        }
    }

    // After every step

    void dispatch() {
        shutdown.abandonHopeless();
        placement.fill();
        if (waiters.anyForIdle() && isIdle()) {
            waiters.releaseForIdle();
        }
    }

    @Nullable
    Worker pickWorkerToWake() {
        return workers.pickWorkerToWake(tasks.count(TaskState.READY));
    }

    boolean needsWorkerCheck() {
        return prefetch.needsCheck() || workers.needCheck(tasks.count(TaskState.READY));
    }

    /** A slot is no thread yet, so a task that has one can still expire while the workers are stuck. */
    void checkWorkers() {
        prefetch.reclaimAll();
        workers.check();
        if (settings.queueTimeout() > 0 && workers.areTooFewFor(tasks.count(TaskState.READY))) {
            for (Task task : tasks.in(TaskState.READY)) {
                if (task.deadline <= throttle.now && task.isDroppable()) {
                    giveUp(task, Refusal.EXPIRED, TaskState.UNDELIVERED);
                }
            }
        }
    }

    // Deadlines

    /** When the timer next has something to do for this pool. */
    long nextDeadline() {
        if (tasks.count(TaskState.UNDELIVERED) > 0) {
            return 0;
        }
        if (!needsTime()) {
            return Alarm.NEVER;
        }
        Task queued = settings.queueTimeout() > 0 ? tasks.backlog.ages.oldest() : null;
        Task started = tasks.firstStarted();
        Run run = runs.firstInTime();
        long timeout = Math.min(
                queued == null ? Alarm.NEVER : queued.deadline,
                Math.min(started == null ? Alarm.NEVER : started.deadline, run == null ? Alarm.NEVER : run.deadline));
        long turn = Math.min(tasks.retries.nextDue(), Math.min(tasks.backlog.nextWake(), placement.nextPermit()));
        return Math.min(timeout, turn);
    }

    long nanosUntilDeadline() {
        long deadline = nextDeadline();
        return deadline == Alarm.NEVER ? Long.MAX_VALUE : deadline - throttle.now;
    }

    /** An attempt that is past {@code run-timeout}, for the timer to end. */
    @Nullable
    Run firstOverdue() {
        Task task = tasks.firstStarted();
        return task != null && task.deadline <= throttle.now ? task.run : null;
    }

    /** A body to interrupt. Its task has timed out, or was cancelled without an interrupt and holds a thread all the same. */
    @Nullable
    Run takeOverdueRun() {
        Run run = runs.firstInTime();
        if (run == null || run.deadline > throttle.now || run.task.state == TaskState.RUNNING) {
            return null;
        }
        runs.markOverdue(run);
        return run;
    }

    // The pool as a whole

    /** Sets new limits, and returns the old ones. */
    PoolLimits resize(PoolLimits newLimits) {
        PoolLimits old = placement.limits();
        placement.resize(newLimits);
        return old;
    }

    /** Returns false if that is no change. */
    boolean setPaused(boolean paused) {
        boolean changed = throttle.paused != paused;
        throttle.paused = paused;
        counters.pauses += changed && paused ? 1 : 0;
        return changed;
    }

    void setRates(Scheduling.Rates rates, long now) {
        throttle.now = now;
        throttle.rates = rates;
        tasks.backlog.refreshAll();
    }

    /** Whether every outcome has been delivered and every body has returned. */
    boolean isIdle() {
        return tasks.unfinished() == 0 && runs.isEmpty() && otherWork == 0;
    }

    Snapshot snapshot() {
        return new Snapshot(
                placement.limits(),
                settings.threadPerTask() ? workers.usable() : workers.total(),
                placement.slotsTaken(),
                tasks.count(TaskState.QUEUED),
                tasks.count(TaskState.BACKING_OFF) + tasks.count(TaskState.RETRY_DUE),
                tasks.count(TaskState.AWAITING_STAGE),
                counters.submitted,
                counters.callerRuns,
                counters.retries,
                counters.blocked,
                counters.completed,
                counters.waitNanos,
                counters.runNanos,
                counters.busyNanos,
                counters.busyUntil,
                throttle.paused,
                counters.pauses,
                placement.waitsForRate(),
                counters.paced,
                counters.copyOutcomes());
    }
}
