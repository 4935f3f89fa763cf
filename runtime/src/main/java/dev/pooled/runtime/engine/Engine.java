package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskInfo;
import dev.pooled.TaskRejectedException;
import dev.pooled.UnfinishedTasks;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A bounded thread pool in which every submission ends in exactly one outcome.
 *
 * <p>The rules are in {@link Scheduler}, a state machine that the engine guards with its one lock. That lock is taken in
 * one place, {@link #update}, which takes a step, unlocks, and then does what the step calls for: it wakes threads and
 * sets alarms. Three kinds of thread take steps, and no application code runs under the lock:
 *
 * <ul>
 *   <li>Callers, in {@link Submitter}.
 *   <li>Workers, in {@link WorkerLoop} and {@link Runner}.
 *   <li>The timer, in {@link Deadlines} and {@link Recovery}.
 * </ul>
 *
 * <p>To <em>deliver</em> an outcome is to give it to the application, which runs observers and the callbacks of the
 * task's future. The thread that ends a task delivers its outcome. The timer, which must not be held up, hands that to a
 * callback thread. A body gives its slot up before the delivery, so a caller that waits for each result is never
 * rejected.
 *
 * <p>The lock is a monitor, because a {@link StackOverflowError} can leave a {@code ReentrantLock} locked. Nothing
 * blocks while it is held, so a virtual thread that is pinned by it cannot keep its carrier from others for long.
 */
public final class Engine {

    /** How often stuck workers are looked for while a task may be waiting for one, and how soon damage is repaired. */
    static final long CHECK_NANOS = MILLISECONDS.toNanos(50);

    /** Set by a thread that an error has struck. It is a field because such a thread may be unable to make a call. */
    volatile boolean damaged;

    private final Object lock = new Object();

    @GuardedBy("lock")
    private final Scheduler scheduler;

    private final EngineSettings settings;
    private final Host host;
    private final Runner runner;
    private final WorkerStarter starter;
    private final Submitter submitter;
    private final Deadlines deadlines;
    private final Alarm deadlineAlarm;
    private final Alarm checkAlarm;

    // These read the scheduler's fields without the lock, as hints.
    private final Pace pace;

    private final BooleanSupplier hasReadyTask;
    private final SpinWait callerSpin;
    private final SpinWait workerSpin;

    /** To be woken again after an error, which may have struck the thread that was about to wake one. */
    private final Set<Waiter> parked = ConcurrentHashMap.newKeySet();

    /** Discarding is routine, and a message with the pool's figures would cost a third of it. */
    private final String discardMessage;

    private final CountDownLatch stopped = new CountDownLatch(1);

    /**
     * Creates an engine, which has no thread until it needs one.
     *
     * @param callbackThreads where outcomes are delivered that the ending thread may not deliver
     * @param handler asked only under {@link RejectionPolicy#CUSTOM}
     */
    @SuppressWarnings("ThreadPriorityCheck")
    public Engine(
            EngineSettings settings,
            Host host,
            ThreadFactory threads,
            Executor callbackThreads,
            RejectionHandler handler) {
        Scheduler rules = new Scheduler(settings);
        this.scheduler = rules;
        this.settings = settings;
        this.discardMessage = Refusal.DISCARDED.message(settings.pool(), "");
        this.host = host;
        this.runner = new Runner(this, settings, host);
        this.starter = new WorkerStarter(this, settings, host, threads, runner);
        this.submitter = new Submitter(this, settings, host, handler, runner, rules);
        this.deadlines = new Deadlines(this, settings, runner, callbackThreads);
        this.deadlineAlarm = host.newAlarm(deadlines::enforce);
        this.checkAlarm = host.newAlarm(this::check);
        this.pace = rules.pace;

        this.hasReadyTask = () -> rules.tasks.firstReady() != null;
        this.callerSpin = new SpinWait(host::now, () -> rules.counters.completed, Thread::yield);
        this.workerSpin = new SpinWait(host::now, () -> rules.counters.completed, Thread::yield);
    }

    public String pool() {
        return settings.pool();
    }

    // One task

    /** Submits a task. Returns false if this call ended it without running it; {@link Task#outcome} says how. */
    public boolean submit(Task task) {
        try {
            return submitter.submit(task);
        } catch (Throwable error) {
            task.error = error;
            damaged = true;
            throw error;
        }
    }

    /** Accepts a task that will be submitted or cancelled later. Returns false if it was refused. */
    public boolean hold(Task task) {
        try {
            return submitter.hold(task);
        } catch (Throwable error) {
            task.error = error;
            damaged = true;
            throw error;
        }
    }

    /** Refuses a task whose caller might wait for it, while an earlier task of its key waits for that caller's commit. */
    public void refuseBehindCommit(Task task) {
        submitter.refuse(task, Refusal.KEY_AWAITS_COMMIT);
    }

    /** Cancels a task, unless it has ended already. */
    public boolean cancel(Task task, boolean interrupt) {
        return cancelIf(task, any -> true, interrupt);
    }

    /** Cancels a task, unless it has started. */
    public void withdraw(Task task) {
        cancelIf(task, waiting -> !waiting.hasStarted(), false);
    }

    private boolean cancelIf(Task task, Predicate<Task> condition, boolean interrupt) {
        if (!update(rules -> condition.test(task) && rules.end(task, Outcome.CANCELLED, null, TaskState.ENDED))) {
            return false;
        }
        try {
            if (interrupt && task.run != null) {
                task.run.interrupt();
            }
            runner.deliver(task);
            return true;
        } catch (Throwable error) {
            task.error = error;
            damaged = true;
            throw error;
        }
    }

    /** The value or the failure of a task that has ended. */
    public @Nullable Object resultOf(Task task) {
        Refusal refusal = task.refusal;
        if (refusal == null) {
            return task.result;
        }
        if (task.exception == null) {
            RuntimeException exception = refusal == Refusal.DISCARDED
                    ? new TaskRejectedException(pool(), TaskRejectedException.Reason.DISCARDED, discardMessage)
                    : refusal.exception(pool(), snapshot(), task.hasStarted());
            synchronized (task) {
                task.exception = task.exception == null ? exception : task.exception;
            }
        }
        return task.exception;
    }

    // Waiting for a task

    /** Runs a task that the current worker is waiting for, or one that has to go before it, if no other thread is coming. */
    public Help help(Task task) {
        if (task.outcome != null || (task.hasEnteredBody() && !task.mayRetry() && task.kind() != Task.Kind.FAN_OUT)) {
            return Help.NOT_NEEDED;
        }
        Task awaited = Objects.requireNonNullElse(task.awaitedSubtask(), task);
        Task first = awaited.lane == null ? awaited : update(rules -> rules.admission.firstInLine(awaited));
        return runner.help(first) ? Help.GIVEN : Help.LATER;
    }

    /** How long it is until a rate or a retry may let a task start, at the least. */
    public long nanosUntilDeadline() {
        return update(Scheduler::nanosUntilDeadline);
    }

    /** Gives a brief task the chance to finish before its caller parks to wait for it. */
    public <T> void spinUntil(T subject, Predicate<T> condition) {
        if (pace.isBrief()) {
            callerSpin.await(subject, condition);
        }
    }

    boolean park(Waiter waiter, long nanos) {
        if (waiter.released) {
            return true;
        }
        parked.add(waiter);
        try {
            return waiter.await(nanos);
        } finally {
            parked.remove(waiter);
        }
    }

    void spinForReadyTask() {
        workerSpin.await(hasReadyTask, BooleanSupplier::getAsBoolean);
    }

    // The pool as a whole

    public void prestart() {
        Worker worker;
        while ((worker = update(rules -> rules.workers.addCoreWorker())) != null) {
            starter.wakeOrStart(worker);
        }
    }

    /** How many stored tasks to claim for this pool, beside those that are claimed already. */
    public int roomForStored(int claimed) {
        return update(rules -> rules.placement.roomForStored(claimed));
    }

    /** The wait between a task's current attempt, which has failed, and its next. */
    public long retryDelay(Task task, Throwable failure) {
        Duration requested = task.requestedDelay(failure);
        return requested == null
                ? Retries.delayAfter(task.attempt(), settings.scheduling())
                : NANOSECONDS.convert(requested);
    }

    /** Sets new limits, and returns the old ones. */
    public PoolLimits resize(PoolLimits limits) {
        PoolLimits old = update(limits, Scheduler::resize);
        wakeAll(rules -> rules.workers.pickAllIdle());
        return old;
    }

    /** Returns false if that is no change. */
    public boolean setPaused(boolean paused) {
        return update(paused, Scheduler::setPaused);
    }

    public boolean isPaused() {
        return update(rules -> rules.throttle.paused);
    }

    public void setRates(Scheduling.Rates rates) {
        change(rules -> rules.setRates(rates, host.now()));
    }

    /** From now on, accepts only {@link Origin follow-up work}, and makes only the retries that fall due within this time. */
    public void drain(long nanos) {
        change(rules -> rules.shutdown.drain(Alarm.after(host.now(), nanos)));
    }

    /** Does without a thread that is never going to return, and returns the tasks that this abandons. */
    public List<TaskInfo> writeOff(Thread thread) {
        return describe(update(thread, Recovery::writeOff));
    }

    /** Refuses all work from now on, interrupts what is running, and returns the tasks that it abandoned. */
    public List<TaskInfo> stop() {
        List<Task> abandoned = update(rules -> rules.shutdown.stop());
        stopped.countDown();
        update(rules -> rules.runs.toList()).forEach(Run::interrupt);
        wakeAll(rules -> rules.workers.pickAllIdle());
        // The timer may be about to stop too.
        deadlines.handOff(Integer.MAX_VALUE);
        return describe(abandoned);
    }

    private static List<TaskInfo> describe(List<Task> tasks) {
        return tasks.stream()
                .filter(task -> task.counted)
                .map(task -> task.describe(task.hasStarted()))
                .toList();
    }

    public boolean isOpen() {
        return update(rules -> rules.shutdown.phase()) == Shutdown.Phase.OPEN;
    }

    public boolean isStopped() {
        return stopped.getCount() == 0;
    }

    /** Waits, in real time, for a moment at which every outcome has been delivered and every body has returned. */
    public boolean awaitIdle(long nanos) {
        Waiter waiter = new Waiter();
        change(rules -> rules.waiters.addForIdle(waiter));
        if (!park(waiter, nanos)) {
            change(rules -> rules.waiters.removeForIdle(waiter));
        }
        return waiter.released;
    }

    /** Keeps the pool from counting as idle until the returned action is run. */
    public Runnable keepBusy() {
        change(rules -> {
            rules.otherWork++;
            rules.counters.keptBusy++;
        });
        return () -> change(rules -> rules.otherWork--);
    }

    public boolean awaitTermination(long nanos) throws InterruptedException {
        long start = System.nanoTime();
        return stopped.await(nanos, NANOSECONDS) && awaitIdle(nanos - (System.nanoTime() - start));
    }

    public Snapshot snapshot() {
        return update(Scheduler::snapshot);
    }

    /** How often it has taken on a task, a subtask or other work since start-up. */
    long accepted() {
        return update(rules ->
                rules.counters.offered + rules.counters.keptBusy - rules.counters.outcomes[Outcome.REJECTED.ordinal()]);
    }

    public List<Thread> threads() {
        return update(rules -> rules.workers.toList()).stream()
                .map(worker -> worker.thread)
                .filter(Objects::nonNull)
                .map(state -> state.thread)
                .toList();
    }

    /** What the tasks that have started are doing. */
    public List<Activity> activities() {
        return update(host.now(), Activity::listStarted);
    }

    public UnfinishedTasks unfinishedTasks(int limit) {
        return update(rules -> new TaskListing(rules, limit, host.now())).describe();
    }

    public List<KeyBacklog> keyBacklogs() {
        return update(KeyBacklog::listAll);
    }

    // The lock

    void change(Consumer<Scheduler> step) {
        update(step, (rules, action) -> {
            action.accept(rules);
            return true;
        });
    }

    <R> R update(Function<Scheduler, R> step) {
        return update(step, (rules, function) -> function.apply(rules));
    }

    /**
     * Takes one step under the lock, and then acts on the new state. It throws only if the step does. Once that is taken
     * the caller must learn the result, so a later error is left to {@link Recovery}. With the argument passed
     * separately, the frequent steps need no lambda to be allocated.
     */
    <A, R> R update(A argument, BiFunction<Scheduler, A, R> step) {
        R result;
        Worker worker = null;
        Waiter released = null;
        long deadline = Alarm.NEVER;
        boolean needsCheck = false;
        synchronized (lock) {
            try {
                if (scheduler.tasks.needsRepair) {
                    scheduler.tasks.repair();
                }
                if (scheduler.needsTime()) {
                    scheduler.setTime(host.now());
                }
                result = step.apply(scheduler, argument);
            } catch (Throwable error) {
                damaged = true;
                throw error;
            }
            try {
                scheduler.dispatch();
                worker = scheduler.pickWorkerToWake();
                released = scheduler.waiters.takeReleased();
                deadline = scheduler.nextDeadline();
                needsCheck = scheduler.tasks.needsRepair || scheduler.needsWorkerCheck();
            } catch (Throwable error) {
                damaged = true;
            }
        }
        try {
            act(worker, released, deadline, needsCheck);
        } catch (Throwable error) {
            damaged = true;
        }
        return result;
    }

    private void act(@Nullable Worker worker, @Nullable Waiter released, long deadline, boolean needsCheck) {
        // First, so that the check comes even if an error strikes in what follows.
        if (needsCheck || damaged) {
            checkSoon();
        }
        if (worker != null) {
            starter.wakeOrStart(worker);
        }
        Waiter.wakeAll(released);
        if (deadline != Alarm.NEVER) {
            deadlineAlarm.ringBy(deadline);
        }
    }

    private void wakeAll(Function<Scheduler, List<Worker>> step) {
        try {
            update(step).forEach(starter::wakeOrStart);
        } catch (Throwable error) {
            damaged = true;
            throw error;
        }
    }

    boolean lacksThreads() {
        return starter.lacksThreads();
    }

    /** For a thread that is about to wait for this pool, and so will take no step that would notice damage. */
    public void recoverSoon() {
        if (damaged) {
            checkSoon();
        }
    }

    private void checkSoon() {
        if (!checkAlarm.isSet()) {
            checkAlarm.ringBy(host.now() + CHECK_NANOS);
        }
    }

    private void check() {
        if (damaged) {
            damaged = false;
            try {
                wakeAll(Recovery::afterErrors);
                parked.forEach(Waiter::wakeAll);
            } catch (Throwable error) {
                damaged = true;
                throw error;
            }
        }
        change(Scheduler::checkWorkers);
    }
}
