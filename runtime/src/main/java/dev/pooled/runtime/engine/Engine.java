package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskInfo;
import dev.pooled.TaskRejectedException;
import dev.pooled.UnfinishedTasks;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.base.Host;
import dev.pooled.runtime.scheduler.Activity;
import dev.pooled.runtime.scheduler.EngineSettings;
import dev.pooled.runtime.scheduler.KeyBacklog;
import dev.pooled.runtime.scheduler.Pace;
import dev.pooled.runtime.scheduler.Recovery;
import dev.pooled.runtime.scheduler.Refusal;
import dev.pooled.runtime.scheduler.Run;
import dev.pooled.runtime.scheduler.Scheduler;
import dev.pooled.runtime.scheduler.Scheduling;
import dev.pooled.runtime.scheduler.Snapshot;
import dev.pooled.runtime.scheduler.Task;
import dev.pooled.runtime.scheduler.Waiter;
import dev.pooled.runtime.scheduler.Worker;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A bounded thread pool in which every submission ends in exactly one outcome.
 *
 * <p>The rules are in {@link Scheduler}, which the engine guards with its one lock. That is taken in one place, {@link #update},
 * which takes a step, unlocks, and then does what the step calls for: it wakes threads and sets alarms. Callers take steps in
 * {@link Submitter}, workers in {@link WorkerLoop} and {@link Runner}, and the timer in {@link Deadlines}. No application code
 * runs under the lock.
 *
 * <p>The thread that ends a task delivers its outcome. The timer, which must not be held up, hands that to a callback thread. A
 * body gives its slot up before the delivery, so a caller that waits for each result is never rejected.
 *
 * <p>The lock is a monitor, because a {@link StackOverflowError} can leave a {@code ReentrantLock} locked. Nothing
 * blocks while it is held, so a virtual thread that is pinned by it cannot keep its carrier from others for long.
 */
public final class Engine {

    /** How often stuck workers are looked for while a task may be waiting for one, and how soon damage is repaired. */
    static final long CHECK_NANOS = MILLISECONDS.toNanos(50);

    final EngineSettings settings;
    final Host host;
    final WaitGraph waits;
    final Runner runner;

    /** The last error that has cut the engine's own code short. It is a field because its thread may be unable to make a call. */
    volatile @Nullable Throwable fault;

    private final Object lock = new Object();

    @GuardedBy("lock")
    private final Scheduler scheduler;

    /** Whether this pool is counted in {@link WaitGraph#poolsWithPendingStages}. */
    @GuardedBy("lock")
    private boolean hasPendingStages;

    private final WorkerStarter starter;
    private final Submitter submitter;
    private final Deadlines deadlines;
    private final Alarm deadlineAlarm;
    private final Alarm checkAlarm;
    private final LongSupplier clock;

    // These read the scheduler without the lock, as hints.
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
     * @param waits the same for all of the application's pools
     * @param callbackThreads where outcomes are delivered that the ending thread may not deliver
     * @param handler asked only under {@link RejectionPolicy#CUSTOM}
     */
    @SuppressWarnings("ThreadPriorityCheck")
    public Engine(
            EngineSettings settings,
            Host host,
            WaitGraph waits,
            ThreadFactory threads,
            Executor callbackThreads,
            RejectionHandler handler) {
        Scheduler rules = new Scheduler(settings);
        this.scheduler = rules;
        this.settings = settings;
        this.discardMessage = Refusal.DISCARDED.message(settings.pool(), "");
        this.host = host;
        this.clock = host::now;
        this.waits = waits;
        this.runner = new Runner(this, host);
        this.starter = new WorkerStarter(this, threads);
        this.submitter = new Submitter(this, runner, rules.admission, handler);
        this.deadlines = new Deadlines(this, runner, callbackThreads);
        this.deadlineAlarm = host.newAlarm(deadlines::enforce);
        this.checkAlarm = host.newAlarm(this::check);
        this.pace = rules.pace;
        this.hasReadyTask = rules::hasReadyTask;
        this.callerSpin = new SpinWait(clock, rules::completed, Thread::yield);
        this.workerSpin = new SpinWait(clock, rules::completed, Thread::yield);
    }

    public String pool() {
        return settings.pool();
    }

    /** The time on its {@link Host#now clock}. */
    public long now() {
        return host.now();
    }

    // One task

    /** Submits a task. Returns false if this call ended it without running it; {@link Task#outcome} says how. */
    public boolean submit(Task task) {
        return offer(task, false);
    }

    /** Accepts a task that will be submitted or cancelled later. Returns false if it was refused. */
    public boolean hold(Task task) {
        return offer(task, true);
    }

    private boolean offer(Task task, boolean hold) {
        try {
            return hold ? submitter.hold(task) : submitter.submit(task);
        } catch (Throwable error) {
            task.error = error;
            fault = error;
            throw error;
        }
    }

    /** Refuses a task whose caller might wait for it, while an earlier task of its key waits for that caller's commit. */
    public void refuseBehindCommit(Task task) {
        submitter.refuse(task, Refusal.KEY_AWAITS_COMMIT);
    }

    /** Cancels a task, unless it has ended already. */
    public boolean cancel(Task task, boolean interrupt) {
        return cancel(task, true, interrupt);
    }

    /** Cancels a task, unless it has started. */
    public void withdraw(Task task) {
        cancel(task, false, false);
    }

    private boolean cancel(Task task, boolean evenIfStarted, boolean interrupt) {
        if (!update(rules -> rules.execution.cancel(task, evenIfStarted))) {
            return false;
        }
        try {
            Run run = task.latestRun();
            if (interrupt && run != null) {
                run.interrupt();
            }
            runner.deliver(task);
            return true;
        } catch (Throwable error) {
            task.error = error;
            fault = error;
            throw error;
        }
    }

    /** The value or the failure of a task that has ended. */
    public @Nullable Object resultOf(Task task) {
        return task.result(refusal -> refusal == Refusal.DISCARDED
                ? new TaskRejectedException(pool(), TaskRejectedException.Reason.DISCARDED, discardMessage)
                : refusal.exception(pool(), snapshot(), task.hasStarted()));
    }

    /** The wait between a task's current attempt, which has failed, and its next. */
    public long retryDelay(Task task, Throwable failure) {
        return settings.scheduling().delayAfter(task.attempt(), failure);
    }

    // Waiting for a task

    /** Runs a task that the current worker is waiting for, or one that has to go before it. Returns false if it has run none. */
    public boolean help(Task task) {
        return runner.help(task.options().key() == null ? task : update(rules -> rules.admission.firstInLine(task)));
    }

    /** The tasks that hold the key which a task is waiting for. */
    public List<Task> holdersBefore(Task task) {
        return task.options().key() == null ? List.of() : update(rules -> rules.admission.holdersBefore(task));
    }

    /** Throws if the current thread would wait for ever for a task, because a body further down its stack holds the key. */
    public void requireKeyNotHeldHere(Task task) {
        if (settings.scheduling().maxRunningPerKey() == 1
                && !Collections.disjoint(holdersBefore(task), CurrentThread.tasks())) {
            throw Refusal.KEY_HELD.exception(pool(), snapshot(), false);
        }
    }

    /** How long it is until a rate or a retry may let a task start, at the least. */
    public long nanosUntilDeadline() {
        return update(Scheduler::nextDeadline) - host.now();
    }

    /** Gives a brief task the chance to finish before its caller parks to wait for it. */
    public <T> void spinUntil(T subject, Predicate<T> condition) {
        if (pace.isBrief()) {
            callerSpin.await(subject, condition);
        }
    }

    boolean park(Waiter waiter, long nanos) {
        if (waiter.isReleased()) {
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

    /** How many more external tasks could start within some time, beside those that are outstanding. */
    public int roomForExternal(int outstanding, long nanos) {
        return update(rules -> rules.roomForExternal(outstanding, nanos));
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
        return update(Scheduler::isPaused);
    }

    public void setRates(Scheduling.Rates rates) {
        change(rules -> rules.setRates(rates, host.now()));
    }

    /** From now on, accepts only follow-up work, and makes only the retries that fall due within this time. */
    public void drain(long nanos) {
        change(rules -> rules.shutdown.drain(Alarm.after(host.now(), nanos)));
    }

    /** Does without a thread that is never going to return, and returns the tasks that this abandons. */
    public List<TaskInfo> writeOff(Thread thread) {
        return describe(update(rules -> rules.recovery.writeOff(thread)));
    }

    /** Refuses all work from now on, interrupts what is running, and returns the tasks that it abandoned. */
    public List<TaskInfo> stop() {
        recover();
        List<Task> abandoned = update(rules -> rules.shutdown.stop());
        stopped.countDown();
        update(Scheduler::runs).forEach(Run::interrupt);
        wakeAll(rules -> rules.workers.pickAllIdle());
        // The timer may be about to stop too.
        deadlines.handOff(Integer.MAX_VALUE);
        return describe(abandoned);
    }

    private static List<TaskInfo> describe(List<Task> tasks) {
        return tasks.stream()
                .filter(Task::isCounted)
                .map(task -> task.describe(task.hasStarted()))
                .toList();
    }

    public boolean isOpen() {
        return update(rules -> rules.shutdown.isOpen());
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
        return waiter.isReleased();
    }

    /** Keeps the pool from counting as idle until the returned action is run. */
    public Runnable keepBusy() {
        change(Scheduler::beginOtherWork);
        return () -> change(Scheduler::endOtherWork);
    }

    public boolean awaitTermination(long nanos) throws InterruptedException {
        long start = System.nanoTime();
        return stopped.await(nanos, NANOSECONDS) && awaitIdle(nanos - (System.nanoTime() - start));
    }

    public Snapshot snapshot() {
        return update(Scheduler::snapshot);
    }

    public List<Thread> threads() {
        return update(rules -> rules.workers.toList()).stream()
                .flatMap(worker -> Stream.ofNullable(worker.thread()))
                .toList();
    }

    /** What the tasks that have started are doing. */
    public List<Activity> activities() {
        return update(host.now(), Scheduler::activities);
    }

    public UnfinishedTasks unfinishedTasks(int limit) {
        return update(rules -> rules.list(limit, host.now())).describe();
    }

    public List<KeyBacklog> keyBacklogs() {
        return update(Scheduler::keyBacklogs);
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
                scheduler.prepare(clock);

                result = step.apply(scheduler, argument);
            } catch (Throwable error) {
                fault = error;
                throw error;
            }
            try {
                scheduler.dispatch();
                if (hasPendingStages != scheduler.hasPendingStages()) {
                    waits.poolsWithPendingStages.addAndGet(hasPendingStages ? -1 : 1);
                    hasPendingStages = !hasPendingStages;
                }
                worker = scheduler.pickWorkerToWake();
                released = scheduler.waiters.takeReleased();
                deadline = scheduler.nextDeadline();
                needsCheck = scheduler.needsCheck();
            } catch (Throwable error) {
                fault = error;
            }
        }
        try {
            act(worker, released, deadline, needsCheck);
        } catch (Throwable error) {
            fault = error;
        }
        return result;
    }

    private void act(@Nullable Worker worker, @Nullable Waiter released, long deadline, boolean needsCheck) {
        // First, so that the check comes even if an error strikes in what follows.
        if (needsCheck || fault != null) {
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
            fault = error;
            throw error;
        }
    }

    boolean lacksThreads() {
        return starter.lacksThreads;
    }

    void report(String problem, Throwable failure) {
        host.report("Pool " + pool() + " " + problem, failure);
    }

    /** For a thread that is about to wait for this pool, and so will take no step that would notice damage. */
    public void recoverSoon() {
        if (fault != null) {
            checkSoon();
        }
    }

    private void checkSoon() {
        if (!checkAlarm.isSet()) {
            checkAlarm.ringBy(host.now() + CHECK_NANOS);
        }
    }

    private void check() {
        recover();
        change(Scheduler::check);
    }

    private void recover() {
        Throwable found = fault;
        if (found == null) {
            return;
        }
        fault = null;
        try {
            wakeAll(rules -> rules.recovery.afterErrors());
            parked.forEach(Waiter::wakeAll);
        } catch (Throwable error) {
            fault = found;
            throw error;
        }
        host.report("An error has cut the work of pool " + pool() + " short. The pool goes on", found);
    }
}
