package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.TaskInfo;
import dev.pooled.TaskRejectedException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A bounded thread pool in which every submission ends in exactly one outcome.
 *
 * <p>This class holds the one lock, and all the state changes made under it. {@link Slots} says who may run,
 * {@link Crew} which thread runs it, and {@link Ledger} counts. Application code never runs under the lock:
 * {@link Admission} applies the overflow policies and {@link Execution} runs bodies and callbacks, both outside it.
 *
 * <pre>
 * submit -&gt; [blocked] -&gt; [queued] -&gt; ready -&gt; on a worker -&gt; [loose: its stage is pending] -&gt; ended
 *        -&gt; loose: with its submitter, who runs it, refuses it or holds it for a transaction
 * </pre>
 *
 * <p>An unfinished task is in exactly one list, or on a worker. Whoever sets its outcome, under the lock, has the sole
 * duty to settle it. A body keeps its slot until it returns, whatever its outcome, and gives it up before the task is
 * settled. So a worker that is running a future's callbacks has no slot, and a ready task may be waiting for it; if
 * that lasts, {@link #rescue} starts a stand-in.
 */
public final class Engine {

    /** What became of a task that was offered. After any but the first, it is loose and its submitter's to deal with. */
    enum Verdict {
        ACCEPTED,
        FULL,
        /** The submitter is one of this pool's workers and may wait for the result, so queueing could deadlock. */
        NESTED,
        NO_THREAD,
        CLOSED
    }

    private enum Phase {
        OPEN,
        DRAINING,
        STOPPED
    }

    private static final long RESCUE_CHECK_NANOS = MILLISECONDS.toNanos(50);
    private static final int EXPIRY_BATCH = 1024;

    final EngineSettings settings;
    final Host host;
    final Execution execution;

    private final Object lock = new Object();
    private final Slots slots;
    private final Crew crew;
    private final Ledger ledger = new Ledger();
    private final TaskList loose = new TaskList();
    private final Spinner workerSpinner;
    private final Spinner joinSpinner;
    private final CountDownLatch stopped = new CountDownLatch(1);

    private volatile Phase phase = Phase.OPEN;
    private int idleWaiters;
    private boolean expiryArmed;
    private boolean rescueArmed;
    private int checksWithoutProgress;

    public Engine(EngineSettings settings, Host host, ThreadFactory threads) {
        this.settings = settings;
        this.host = host;
        this.slots = new Slots(settings);
        this.crew = new Crew(settings, slots, () -> new Worker(this, threads));
        this.workerSpinner = new Spinner(host);
        this.joinSpinner = new Spinner(host);
        this.execution = new Execution(this, settings, host);
    }

    // Submitting

    Verdict offer(Task task) {
        task.submittedAt = host.now();
        Worker summoned;
        synchronized (lock) {
            Verdict verdict = place(task);
            if (verdict != Verdict.ACCEPTED) {
                loose.add(task);
                return verdict;
            }
            summoned = followUp();
        }
        return rouse(summoned) || !withdraw(task) ? Verdict.ACCEPTED : Verdict.NO_THREAD;
    }

    private Verdict place(Task task) {
        count(task);
        if (task.outcome != null) {
            return Verdict.ACCEPTED;
        }
        if (!admits(task)) {
            return Verdict.CLOSED;
        }
        if (task.kind() == Task.Kind.RESULT && !slots.hasFree(crew.size()) && Nesting.isWorkerOf(this)) {
            if (!slots.belowMax()) {
                return Verdict.NESTED;
            }
            slots.grant(task);
            return Verdict.ACCEPTED;
        }
        return slots.admit(task, crew.size()) ? Verdict.ACCEPTED : Verdict.FULL;
    }

    private boolean admits(Task task) {
        return phase == Phase.OPEN || (phase == Phase.DRAINING && isOwed(task));
    }

    private boolean isOwed(Task task) {
        return task.owed || Nesting.isInsideTask() || host.continuesTask();
    }

    private void count(Task task) {
        if (!task.counted) {
            task.counted = true;
            ledger.submitted();
        }
    }

    private boolean withdraw(Task task) {
        synchronized (lock) {
            if (task.list != slots.ready) {
                return false;
            }
            loose.add(task);
            slots.release();
            refill(false);
            return true;
        }
    }

    /** Accepts a task that will be offered later. Until then it counts as unfinished. */
    boolean hold(Task task) {
        synchronized (lock) {
            count(task);
            if (task.outcome != null) {
                return false;
            }
            loose.add(task);
            task.owed = admits(task);
            return task.owed;
        }
    }

    /** Admits a loose task if there is room by now, and otherwise leaves it to {@code whenFull}, under the lock. */
    boolean retry(Task task, Consumer<Slots> whenFull) {
        Worker summoned;
        synchronized (lock) {
            if (task.outcome != null || !admits(task)) {
                return false;
            }
            if (!slots.admit(task, crew.size())) {
                whenFull.accept(slots);
            }
            summoned = followUp();
        }
        rouse(summoned);
        return true;
    }

    /** Waits until a loose task has been admitted. Returns false if the thread was interrupted or the pool closed. */
    boolean awaitRoom(Task task) {
        boolean owed = isOwed(task);
        boolean open = retry(task, full -> {
            task.owed = owed;
            task.thread = Thread.currentThread();
            full.blocked.add(task);
            ledger.blocked();
        });
        while (open) {
            synchronized (lock) {
                if (task.list == slots.blocked && Thread.currentThread().isInterrupted()) {
                    loose.add(task);
                }
                if (task.list != slots.blocked) {
                    return task.list != loose || task.started;
                }
            }
            LockSupport.park(this);
        }
        return false;
    }

    /** Claims a task for the current thread to run: a loose one, or else a queued one. */
    boolean claim(Task task, boolean fromQueue) {
        Worker summoned;
        synchronized (lock) {
            if (fromQueue ? !slots.queue.contains(task) : task.outcome != null || phase == Phase.STOPPED) {
                return false;
            }
            loose.add(task);
            task.started = true;
            task.thread = Thread.currentThread();
            ledger.callerRunStarted();
            refill(false);
            summoned = followUp();
        }
        rouse(summoned);
        return true;
    }

    // Running

    Worker.Order nextOrder(Worker worker) {
        Worker summoned;
        synchronized (lock) {
            if (worker.settledTask) {
                worker.settledTask = false;
                closeOne();
            }
            if (worker.state == Worker.State.DISMISSED) {
                return Worker.Order.LEAVE;
            }
            crew.arrive(worker);
            refill(false);
            Task task = slots.ready.first();
            if (task == null) {
                return crew.stand(worker, phase == Phase.STOPPED);
            }
            TaskList.unlink(task);
            task.started = true;
            task.onWorker = true;
            task.thread = worker.thread;
            worker.task = task;
            checksWithoutProgress = 0;
            summoned = followUp();
        }
        rouse(summoned);
        return Worker.Order.RUN;
    }

    void spinForTask() {
        workerSpinner.await(slots.ready, ready -> ready.size() > 0);
    }

    /** Gives a brief task the chance to finish before its caller parks to wait for it. */
    public void spinFor(Future<?> future) {
        if (crew.tasksAreBrief()) {
            joinSpinner.await(future, Future::isDone);
        }
    }

    /** Frees what a body held. Returns false if the task had been ended by someone else in the meantime. */
    boolean bodyReturned(Task task, @Nullable Worker worker, Outcome outcome, @Nullable Object result, long runNanos) {
        boolean undecided;
        Worker summoned;
        synchronized (lock) {
            undecided = task.outcome == null;
            if (undecided && result instanceof Continuation continuation) {
                task.continuation = continuation;
                loose.add(task);
            } else if (undecided) {
                end(task, outcome, result);
            }
            if (task.startedAt != Task.NOT_STARTED) {
                ledger.ran(task.startedAt - task.submittedAt, runNanos);
                crew.recordRunTime(runNanos);
            }
            if (worker == null) {
                closeOne();
                return undecided;
            }
            worker.task = null;
            slots.release();
            refill(false);
            if (settings.threadPerTask()) {
                crew.dismiss(worker);
            }
            signalIfIdle();
            summoned = followUp();
        }
        rouse(summoned);
        return undecided;
    }

    // Ending

    /** Cancels a task, unless it has ended already. */
    public boolean cancel(Task task, boolean interrupt) {
        if (!decide(task, Outcome.CANCELLED, null)) {
            return false;
        }
        if (interrupt) {
            task.interrupt();
        }
        execution.settle(task);
        return true;
    }

    /** Sets a task's outcome, unless it has one. The caller must then have it settled. */
    boolean decide(Task task, Outcome outcome, @Nullable Object result) {
        Worker summoned;
        synchronized (lock) {
            if (task.outcome != null) {
                return false;
            }
            count(task);
            end(task, outcome, result);
            refill(false);
            summoned = followUp();
        }
        rouse(summoned);
        return true;
    }

    /** Needs the lock, and a task with no outcome. */
    void end(Task task, Outcome outcome, @Nullable Object result) {
        if (task.list == slots.ready) {
            slots.release();
        } else if (task.list == slots.blocked) {
            LockSupport.unpark(task.thread);
        }
        TaskList.unlink(task);
        task.result = result;
        task.outcome = outcome;
        ledger.ended(outcome);
    }

    void settled() {
        synchronized (lock) {
            closeOne();
        }
    }

    private void closeOne() {
        ledger.closeOne();
        signalIfIdle();
    }

    private void signalIfIdle() {
        if (idleWaiters > 0 && isIdle()) {
            lock.notifyAll();
        }
    }

    private boolean isIdle() {
        return ledger.isClosed() && slots.taken() == 0;
    }

    // Keeping tasks moving

    /** Passes free room on: slots to queued tasks, then places to blocked submitters. */
    private void refill(boolean growToMax) {
        Task task;
        // An overdue task is left to the expiry timer, which is about to fire and refills in its turn.
        while ((task = slots.nextInLine(crew.size(), growToMax)) != null && !isOverdue(task)) {
            slots.grant(task);
        }
        while ((task = slots.blocked.first()) != null && slots.admit(task, crew.size())) {
            if (settings.queueTimeout() > 0) {
                task.submittedAt = host.now();
            }
            LockSupport.unpark(task.thread);
        }
    }

    /** Makes sure that each waiting task will be attended to. Returns a worker to rouse outside the lock, if any. */
    private @Nullable Worker followUp() {
        Task oldest = settings.queueTimeout() > 0 && !expiryArmed ? slots.queue.oldestDroppable() : null;
        if (oldest != null) {
            expiryArmed = true;
            host.schedule(this::expire, settings.queueTimeout() - (host.now() - oldest.submittedAt));
        }
        if (!crew.isShortHanded()) {
            return null;
        }
        Worker worker = crew.summon();
        if (worker == null) {
            armRescue();
        }
        return worker;
    }

    /** Returns false if the worker's thread could not be started. */
    private boolean rouse(@Nullable Worker worker) {
        if (worker == null) {
            return true;
        }
        try {
            worker.rouse();
            return true;
        } catch (RuntimeException | Error failure) {
            synchronized (lock) {
                crew.dismiss(worker);
                armRescue();
            }
            host.report("Pool " + settings.pool() + " could not start a thread", failure);
            return false;
        }
    }

    private void armRescue() {
        if (!rescueArmed) {
            rescueArmed = true;
            host.schedule(this::rescue, RESCUE_CHECK_NANOS);
        }
    }

    /** Finds threads for ready tasks that nobody has picked up. One quiet check may be a mere pause of the JVM. */
    private void rescue() {
        List<Worker> standIns;
        synchronized (lock) {
            rescueArmed = false;
            if (!crew.isShortHanded()) {
                return;
            }
            standIns = ++checksWithoutProgress > 2 ? crew.recruitStandIns() : List.of();
            armRescue();
        }
        standIns.forEach(this::rouse);
    }

    private boolean isOverdue(Task task) {
        return settings.queueTimeout() > 0
                && task.kind() != Task.Kind.BARE
                && host.now() - task.submittedAt >= settings.queueTimeout();
    }

    private void expire() {
        List<Task> expired = new ArrayList<>();
        Worker summoned;
        synchronized (lock) {
            expiryArmed = false;
            // A batch shares one exception, since making one costs more than all the rest.
            TaskRejectedException failure = Refusal.EXPIRED.exception(settings.pool(), snapshot());
            Task task;
            while (expired.size() < EXPIRY_BATCH && (task = slots.queue.oldestDroppable()) != null && isOverdue(task)) {
                end(task, Outcome.EXPIRED, failure);
                expired.add(task);
            }
            refill(false);
            summoned = followUp();
        }
        rouse(summoned);
        expired.forEach(execution::settleElsewhere);
    }

    // Controlling

    public void prestart() {
        Worker worker;
        do {
            synchronized (lock) {
                boolean wanted = !settings.threadPerTask()
                        && crew.size() < slots.limits().coreSize();
                worker = wanted ? crew.recruit() : null;
            }
        } while (worker != null && rouse(worker));
    }

    /** Sets new limits, and returns the old ones. */
    public PoolLimits resize(PoolLimits limits) {
        PoolLimits old;
        List<Worker> idle;
        Worker summoned;
        synchronized (lock) {
            old = slots.limits();
            slots.resize(limits);
            refill(limits.maxSize() > old.maxSize());
            idle = crew.summonAllIdle();
            summoned = followUp();
        }
        idle.forEach(this::rouse);
        rouse(summoned);
        return old;
    }

    /** From now on, accepts only work that follows from tasks already accepted. */
    public void drain() {
        synchronized (lock) {
            if (phase == Phase.OPEN) {
                phase = Phase.DRAINING;
            }
            for (Task task : slots.blocked.toList()) {
                if (!task.owed) {
                    loose.add(task);
                    LockSupport.unpark(task.thread);
                }
            }
        }
    }

    /** Refuses all work from now on, interrupts what is running, and returns the tasks that it abandoned. */
    public List<TaskInfo> stop() {
        List<Task> running;
        List<Task> abandoned;
        List<Worker> idle;
        synchronized (lock) {
            drain();
            phase = Phase.STOPPED;
            running = crew.runningTasks();
            // Any other loose task was never accepted, and is about to be refused to its submitter.
            List<Task> accepted = loose.toList().stream()
                    .filter(task -> task.owed || task.started)
                    .toList();
            abandoned = Stream.of(running, slots.ready.toList(), slots.queue.toList(), slots.blocked.toList(), accepted)
                    .flatMap(List::stream)
                    .filter(task -> task.outcome == null)
                    .toList();
            TaskRejectedException failure = Refusal.ABANDONED.exception(settings.pool(), snapshot());
            abandoned.forEach(task -> end(task, Outcome.ABANDONED, failure));
            idle = crew.summonAllIdle();
        }
        stopped.countDown();
        running.forEach(Task::interrupt);
        idle.forEach(this::rouse);
        abandoned.forEach(execution::settleElsewhere);
        return abandoned.stream().map(task -> task.describe(task.started)).toList();
    }

    // Observing

    public String pool() {
        return settings.pool();
    }

    public boolean isOpen() {
        return phase == Phase.OPEN;
    }

    public boolean isStopped() {
        return phase == Phase.STOPPED;
    }

    /** Waits, in real time, until every task is settled and every body has returned. */
    public boolean awaitIdle(long nanos) {
        long start = System.nanoTime();
        synchronized (lock) {
            idleWaiters++;
            try {
                for (long left = nanos; !isIdle() && left > 0; left = nanos - (System.nanoTime() - start)) {
                    NANOSECONDS.timedWait(lock, left);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                idleWaiters--;
            }
            return isIdle();
        }
    }

    public boolean awaitTermination(long nanos) throws InterruptedException {
        long start = System.nanoTime();
        return stopped.await(nanos, NANOSECONDS) && awaitIdle(nanos - (System.nanoTime() - start));
    }

    public Snapshot snapshot() {
        synchronized (lock) {
            return ledger.snapshot(slots, crew.size());
        }
    }

    public List<Thread> threads() {
        synchronized (lock) {
            return crew.threads();
        }
    }

    /** The bodies that have been running longest, oldest first. */
    public List<RunningTask> longestRunning(int limit) {
        List<Task> tasks;
        synchronized (lock) {
            tasks = new ArrayList<>(crew.runningTasks());
            tasks.addAll(loose.toList());
        }
        return RunningTask.oldestOf(tasks, limit, host.now());
    }
}
