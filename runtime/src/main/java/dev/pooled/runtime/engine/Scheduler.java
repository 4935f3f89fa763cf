package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rules of a pool, as a state machine. It takes no lock, touches no thread and reads no clock. {@link Engine} tells
 * it the time, calls one of the steps here or in {@link Admission}, calls {@link #dispatch}, and then acts on the result.
 *
 * <p>A <em>slot</em> is the right to one of the pool's threads. A task gets one when it becomes ready, and its run keeps
 * it until the body returns.
 */
final class Scheduler {

    enum Phase {
        OPEN,
        DRAINING,
        STOPPED
    }

    final Counters counters = new Counters();
    final Waiters waiters = new Waiters();
    final Tasks tasks = new Tasks(counters, waiters);
    final Runs runs = new Runs();
    final Pace pace = new Pace();
    final Workers workers;
    final Admission admission;

    /** Futures that are being completed apart from their tasks' deliveries, which are slow. */
    int lateDeliveries;

    private final EngineSettings settings;
    private PoolLimits limits;
    private Phase phase = Phase.OPEN;

    /** Kept up to date only if the pool has a timeout. */
    private long now;

    Scheduler(EngineSettings settings) {
        this.settings = settings;
        this.limits = settings.limits();
        this.workers = new Workers(settings, pace);
        this.admission = new Admission(this, settings);
    }

    void setTime(long now) {
        this.now = now;
    }

    // Queueing

    /** A free slot, then the queue, then growth up to the maximum. Follow-up work grows the pool before it queues. */
    boolean admit(Task task) {
        boolean queueHasRoom = tasks.count(TaskState.QUEUED) < limits.queueCapacity();
        if (isBelowMax() && (hasFreeSlot() || task.followUp || !queueHasRoom)) {
            giveSlot(task);
        } else if (queueHasRoom) {
            enqueue(task);
        } else {
            return false;
        }
        return true;
    }

    void giveSlot(Task task) {
        task.deadline = deadlineAfter(settings.queueTimeout());
        tasks.move(task, TaskState.READY);
    }

    void enqueue(Task task) {
        task.deadline = deadlineAfter(settings.queueTimeout());
        tasks.move(task, TaskState.QUEUED);
    }

    // Running

    /** Gives a worker the next ready task, or tells it how to wait for one. */
    Worker.Order next(Worker worker) {
        if (worker.delivered != null) {
            delivered(worker.delivered);
            worker.delivered = null;
        }
        if (!workers.mayTakeTask(worker)) {
            return Worker.Order.LEAVE;
        }
        Task task = tasks.firstReady();
        if (task == null) {
            return workers.rest(worker, phase == Phase.STOPPED);
        }
        Run run = new Run(task, requireNonNull(worker.thread), true);
        start(run);
        workers.move(worker, Worker.State.RUNNING);
        worker.run = run;
        worker.maySpin = true;
        return Worker.Order.RUN;
    }

    void start(Run run) {
        run.deadline = deadlineAfter(settings.runTimeout());
        runs.add(run);
        tasks.move(run.task, TaskState.RUNNING);
        run.task.deadline = run.deadline;
        run.task.run = run;
    }

    /** Frees what a body held. Returns false if its task had been ended by someone else in the meantime. */
    boolean finish(Run run) {
        boolean undecided = recordEnd(run);
        Worker worker = run.hasSlot ? run.thread.worker : run.deliveringWorker;
        if (worker != null && worker.state == Worker.State.RUNNING) {
            workers.move(worker, Worker.State.DELIVERING);
            if (settings.threadPerTask() && run.hasSlot) {
                // The thread will run no other task. Its slot is passed on while it still counts.
                dispatch();
                workers.replace(worker);
            }
        }
        return undecided;
    }

    /** The part of {@link #finish} that does not concern the thread, which may have gone on to other things. */
    boolean recordEnd(Run run) {
        Task task = run.task;
        boolean undecided = task.state == TaskState.RUNNING && task.run == run;
        if (undecided && run.result instanceof Continuation continuation) {
            task.continuation = continuation;
            tasks.move(task, TaskState.AWAITING_STAGE);
        } else if (undecided) {
            end(task, run.outcome, run.result, TaskState.ENDED);
        }
        long beganAt = run.beganAt;
        if (runs.remove(run) && beganAt != Run.NOT_BEGUN && run.endedAt >= beganAt) {
            counters.completed++;
            counters.waitNanos += beganAt - task.submittedAt;
            counters.runNanos += run.endedAt - beganAt;
            pace.record(run.endedAt - beganAt);
        }
        return undecided;
    }

    // Ending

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

    // After every step

    /** Passes free room on: slots to queued tasks, and then places to the tasks that wait for one. */
    void dispatch() {
        Task task;
        while (settings.queueTimeout() > 0
                && (task = tasks.backlog.oldestDroppable()) != null
                && task.deadline <= now) {
            giveUp(task, Refusal.EXPIRED, TaskState.UNDELIVERED);
        }
        while (mayStartQueuedTask() && (task = tasks.backlog.next()) != null) {
            tasks.move(task, TaskState.READY);
        }
        do {
            task = tasks.firstWaitingForRoom();
        } while (task != null && admit(task));
        if (waiters.anyForIdle() && isIdle()) {
            waiters.releaseForIdle();
        }
    }

    private boolean mayStartQueuedTask() {
        int queued = tasks.count(TaskState.QUEUED);
        return queued > 0
                && isBelowMax()
                && (hasFreeSlot() || tasks.hasQueuedFollowUp() || queued > limits.queueCapacity());
    }

    @Nullable
    Worker pickWorkerToWake() {
        return workers.pickWorkerToWake(tasks.count(TaskState.READY));
    }

    boolean needsWorkerCheck() {
        return workers.needCheck(tasks.count(TaskState.READY));
    }

    /** A slot is no thread yet, so a task that has one can still expire while the workers are stuck. */
    void checkWorkers() {
        workers.check();
        if (settings.queueTimeout() > 0 && workers.areTooFewFor(tasks.count(TaskState.READY))) {
            for (Task task : tasks.in(TaskState.READY)) {
                if (task.deadline <= now && task.isDroppable()) {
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
        if (!settings.hasTimeout()) {
            return Alarm.NEVER;
        }
        Task queued = tasks.backlog.oldestDroppable();
        Task started = tasks.firstStarted();
        Run run = runs.firstInTime();
        return Math.min(
                queued == null ? Alarm.NEVER : queued.deadline,
                Math.min(started == null ? Alarm.NEVER : started.deadline, run == null ? Alarm.NEVER : run.deadline));
    }

    /** A task that is past {@code run-timeout}, for the timer to end. */
    @Nullable
    Task firstOverdue() {
        Task task = tasks.firstStarted();
        return task != null && task.deadline <= now ? task : null;
    }

    /** A body to interrupt. Its task has timed out, or was cancelled without an interrupt and holds a thread all the same. */
    @Nullable
    Run takeOverdueRun() {
        Run run = runs.firstInTime();
        if (run == null || run.deadline > now || run.task.state == TaskState.RUNNING) {
            return null;
        }
        runs.markOverdue(run);
        return run;
    }

    private long deadlineAfter(long timeout) {
        return timeout == 0 ? Alarm.NEVER : Alarm.after(now, timeout);
    }

    // The pool as a whole

    /** Sets new limits, and returns the old ones. Raising the maximum serves queued tasks at once. */
    PoolLimits resize(PoolLimits newLimits) {
        PoolLimits old = limits;
        workers.resize(newLimits);
        limits = newLimits;
        Task task;
        while (limits.maxSize() > old.maxSize() && isBelowMax() && (task = tasks.backlog.next()) != null) {
            tasks.move(task, TaskState.READY);
        }
        return old;
    }

    /** From now on, accepts only follow-up work. A blocked submitter of any other wakes up to its refusal. */
    void drain() {
        if (phase == Phase.OPEN) {
            phase = Phase.DRAINING;
        }
        for (Task task : tasks.in(TaskState.BLOCKED)) {
            if (!task.followUp && !task.wasHeld) {
                giveUp(task, Refusal.CLOSED, TaskState.ENDED);
            }
        }
    }

    /** Refuses all work from now on, and returns the tasks that it abandons. */
    List<Task> stop() {
        drain();
        phase = Phase.STOPPED;
        List<Task> abandoned = tasks.in(
                TaskState.RUNNING,
                TaskState.READY,
                TaskState.QUEUED,
                TaskState.DEFERRED,
                TaskState.BLOCKED,
                TaskState.AWAITING_STAGE,
                TaskState.HELD);
        for (Task task : abandoned) {
            giveUp(task, Refusal.ABANDONED, TaskState.UNDELIVERED);
        }
        return abandoned;
    }

    Phase phase() {
        return phase;
    }

    /** Whether every outcome has been delivered and every body has returned. */
    boolean isIdle() {
        return tasks.unfinished() == 0 && runs.isEmpty() && lateDeliveries == 0;
    }

    Snapshot snapshot() {
        return new Snapshot(
                limits,
                settings.threadPerTask() ? workers.usable() : workers.total(),
                slotsTaken(),
                tasks.count(TaskState.QUEUED),
                tasks.count(TaskState.AWAITING_STAGE),
                counters.submitted,
                counters.callerRuns,
                counters.blocked,
                counters.completed,
                counters.waitNanos,
                counters.runNanos,
                counters.copyOutcomes());
    }

    private int slotsTaken() {
        return tasks.count(TaskState.READY) + runs.withSlots();
    }

    boolean isBelowMax() {
        return slotsTaken() < limits.maxSize();
    }

    /** Whether a task would run on an idle thread or a new core thread, so that the pool need not grow for it. */
    private boolean hasFreeSlot() {
        return settings.threadsFirst() || slotsTaken() < Math.max(workers.usable(), Math.max(limits.coreSize(), 1));
    }
}
