package dev.pooled.runtime.scheduler;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.runtime.base.Alarm;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The rules of a pool, as a state machine. It takes no lock, touches no thread and reads no clock. Its user holds one lock for each
 * <em>step</em>: it calls {@link #prepare}, then one public method here or of one of the public parts, then {@link #dispatch}.
 *
 * <p>{@code docs/architecture.md} defines slots, places, lanes and the other terms.
 */
public final class Scheduler {

    public final Admission admission;
    public final Overflow overflow;
    public final Execution execution;
    public final Prefetch prefetch;
    public final Workers workers;
    public final Shutdown shutdown;
    public final Recovery recovery;
    public final Pace pace = new Pace();
    public final Waiters waiters = new Waiters();

    final EngineSettings settings;
    final Counters counters = new Counters();
    final Runs runs = new Runs();
    final Throttle throttle;
    final Tasks tasks;
    final Placement placement;

    /** Work apart from any task that keeps the pool from being idle, such as completing a future whose delivery is slow. */
    private int otherWork;

    /** Each part takes those from this object that were made before it. */
    public Scheduler(EngineSettings settings) {
        this.settings = settings;
        this.throttle = new Throttle(settings.scheduling());
        this.tasks = new Tasks(settings, counters, waiters, throttle);
        this.workers = new Workers(settings, pace);
        this.placement = new Placement(this);
        this.execution = new Execution(this);
        this.prefetch = new Prefetch(this);
        this.shutdown = new Shutdown(this);
        this.admission = new Admission(this);
        this.overflow = new Overflow(this);
        this.recovery = new Recovery(this);
    }

    // Before each step

    /** What has been waiting for the time goes before the step. If nothing depends on the time, the clock is not read. */
    public void prepare(LongSupplier clock) {
        if (tasks.needsRepair) {
            tasks.repair();
        }
        if (needsTime()) {
            throttle.now = clock.getAsLong();
            tasks.advanceTo(throttle.now);
            placement.fill();
        }
    }

    boolean needsTime() {
        return settings.hasTimeout() || throttle.limitsRate() || tasks.count(TaskState.BACKING_OFF) > 0;
    }

    // After each step

    /** Passes free room on, and releases those who wait for the pool to be idle. */
    public void dispatch() {
        shutdown.abandonHopeless();
        placement.fill();
        if (waiters.anyForIdle() && isIdle()) {
            waiters.releaseForIdle();
        }
    }

    /** Whether every outcome has been delivered and every body has returned. */
    boolean isIdle() {
        return tasks.unfinished() == 0 && runs.isEmpty() && otherWork == 0;
    }

    public @Nullable Worker pickWorkerToWake() {
        return workers.pickWorkerToWake(tasks.count(TaskState.READY));
    }

    public boolean hasPendingStages() {
        return tasks.count(TaskState.AWAITING_STAGE) > 0;
    }

    /** Whether the timer has to call {@link #check} soon. */
    public boolean needsCheck() {
        return tasks.needsRepair || prefetch.needsCheck() || workers.needCheck(tasks.count(TaskState.READY));
    }

    /** When the timer next has something to do for this pool. */
    public long nextDeadline() {
        if (tasks.count(TaskState.UNDELIVERED) > 0) {
            return 0;
        }
        if (!needsTime()) {
            return Alarm.NEVER;
        }
        long timeout = Math.min(timeoutOf(tasks.firstInAttempt()), timeoutOf(runs.firstInTime()));
        return Math.min(timeout, Math.min(tasks.nextChange(), placement.nextPermit()));
    }

    private static long timeoutOf(@Nullable Run run) {
        return run == null ? Alarm.NEVER : run.timesOutAt;
    }

    // Steps for the pool as a whole

    /** Replaces the workers that are stuck. A slot is no thread yet, so a task that has one can expire meanwhile. */
    public void check() {
        prefetch.reclaimAll();
        workers.check();
        if (settings.queueTimeout() > 0 && workers.areTooFewFor(tasks.count(TaskState.READY))) {
            for (Task task : tasks.in(TaskState.READY)) {
                if (task.expiresAt <= throttle.now && task.isDroppable()) {
                    tasks.giveUp(task, Refusal.EXPIRED, TaskState.UNDELIVERED);
                }
            }
        }
    }

    /** Sets new limits, and returns the old ones. */
    public PoolLimits resize(PoolLimits limits) {
        return placement.resize(limits);
    }

    /** Returns false if that is no change. */
    public boolean setPaused(boolean paused) {
        boolean changed = throttle.paused != paused;
        throttle.paused = paused;
        counters.pauses += changed && paused ? 1 : 0;
        return changed;
    }

    public boolean isPaused() {
        return throttle.paused;
    }

    public void setRates(Scheduling.Rates rates, long now) {
        throttle.now = now;
        throttle.rates = rates;
        tasks.backlog.refreshAll();
    }

    public void beginOtherWork() {
        otherWork++;
        counters.offered++;
    }

    public void endOtherWork() {
        otherWork--;
    }

    // Figures

    /** It may be called with no lock held, as a hint. */
    public boolean hasReadyTask() {
        return tasks.firstReady() != null;
    }

    /** How many bodies have returned. It may be called with no lock held, as a hint. */
    public long completed() {
        return counters.completed;
    }

    /** How often the pool has taken on a task, a subtask or other work. */
    public long accepted() {
        return counters.offered - counters.outcomes[Outcome.REJECTED.ordinal()];
    }

    /** How many more {@link Trait#EXTERNAL} tasks could start within some time, beside those that are outstanding. */
    public int roomForExternal(int outstanding, long nanos) {
        return placement.roomForExternal(outstanding, nanos);
    }

    public List<Run> runs() {
        return runs.toList();
    }

    public List<Activity> activities(long now) {
        return Activity.listStarted(this, now);
    }

    public TaskListing list(int limit, long now) {
        return new TaskListing(this, limit, now);
    }

    public List<KeyBacklog> keyBacklogs() {
        return tasks.backlog.lanes.all().stream()
                .filter(lane -> lane.limited && lane.head() != null)
                .map(Lane::backlog)
                .toList();
    }

    /** These are counted for good only at their end, since one that is to be tried again goes back to its database. */
    private int externalUnderWay() {
        return tasks.count(TaskState.WAITING_SUBTASK, Trait.EXTERNAL)
                + tasks.count(TaskState.READY, Trait.EXTERNAL)
                + tasks.count(TaskState.RUNNING, Trait.EXTERNAL);
    }

    public Snapshot snapshot() {
        return new Snapshot(
                placement.limits(),
                settings.threadPerTask() ? workers.usable() : workers.total(),
                placement.slotsTaken(),
                tasks.count(TaskState.QUEUED),
                tasks.count(TaskState.BACKING_OFF) + tasks.count(TaskState.RETRY_DUE),
                tasks.count(TaskState.AWAITING_STAGE),
                tasks.placesKeptInAttempts(),
                counters.submitted + externalUnderWay(),
                counters.callerRuns,
                counters.retries,
                counters.blocked,
                counters.completed,
                counters.waitNanos,
                counters.keyWaitNanos,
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
