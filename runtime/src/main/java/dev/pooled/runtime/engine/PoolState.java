package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.Outcome;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * All that one engine's lock guards, and the changes that its parts have in common. The lock is this object's monitor.
 * A method that does not take it needs it held, unless it says otherwise.
 */
final class PoolState {

    enum Phase {
        OPEN,
        DRAINING,
        STOPPED
    }

    final EngineSettings settings;
    final Host host;
    final Slots slots;
    final Crew crew;
    final Solo solo;
    final Watchdog watchdog;
    final Execution execution;
    final Ledger ledger = new Ledger();
    final Pace pace = new Pace();
    final Inbox inbox = new Inbox();

    /** Unfinished tasks that have no slot and wait for none. */
    final TaskList loose = new TaskList();

    /** For callers that wait on this pool, with the lock released. */
    final Spinner callerSpinner;

    volatile Phase phase = Phase.OPEN;
    private int idleWaiters;

    PoolState(EngineSettings settings, Host host, ThreadFactory threads) {
        this.settings = settings;
        this.host = host;
        this.slots = new Slots(settings);
        Spinner spinner = new Spinner(host, ledger, pace);
        this.crew = new Crew(settings, slots, pace, () -> new Worker(this, threads, spinner));
        this.solo = new Solo(this);
        this.watchdog = new Watchdog(this, settings, host);
        this.execution = new Execution(this, settings, host);
        this.callerSpinner = new Spinner(host, ledger, pace);
    }

    void count(Task task) {
        if (!task.counted) {
            task.counted = true;
            ledger.submitted();
        }
    }

    /** Frees what a body held. Returns false if the task had been ended by someone else in the meantime. */
    boolean bodyReturned(
            Task task,
            @Nullable Worker worker,
            Outcome outcome,
            @Nullable Object result,
            long waitNanos,
            long runNanos) {
        boolean undecided;
        Worker summoned;
        synchronized (this) {
            undecided = task.outcome == null;
            if (undecided) {
                // Whoever interrupts a task sets its outcome first, under this lock, and so will see this.
                task.thread = null;
            }
            if (undecided && result instanceof Continuation) {
                task.setResult(result);
                loose.add(task);
            } else if (undecided) {
                end(task, outcome, result);
            }
            if (task.timing) {
                ledger.ran(waitNanos, runNanos);
                pace.record(runNanos);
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

    /** Sets a task's outcome, unless it has one. The caller must then have it settled. */
    boolean decide(Task task, Outcome outcome, @Nullable Object result) {
        Worker summoned;
        synchronized (this) {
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
        task.setResult(result);
        task.outcome = outcome;
        ledger.ended(outcome);
    }

    void settled() {
        synchronized (this) {
            closeOne();
        }
    }

    void closeOne() {
        ledger.closeOne();
        signalIfIdle();
    }

    void signalIfIdle() {
        if (idleWaiters > 0 && isIdle()) {
            notifyAll();
        }
    }

    private boolean isIdle() {
        return ledger.isClosed() && slots.taken() == 0 && !inbox.hasTasks();
    }

    /** Waits, in real time, until every task is settled and every body has returned. */
    boolean awaitIdle(long nanos) {
        long start = System.nanoTime();
        synchronized (this) {
            idleWaiters++;
            try {
                for (long left = nanos; !isIdle() && left > 0; left = nanos - (System.nanoTime() - start)) {
                    NANOSECONDS.timedWait(this, left);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                idleWaiters--;
            }
            return isIdle();
        }
    }

    Snapshot snapshot() {
        synchronized (this) {
            solo.closeInbox();
            return ledger.snapshot(slots, crew.size());
        }
    }

    /** Passes free room on: slots to queued tasks, then places to blocked submitters. */
    void refill(boolean growToMax) {
        Task task;
        // An overdue task is left to the expiry timer, which is about to fire and refills in its turn.
        while ((task = slots.nextInLine(crew.size(), growToMax)) != null && !watchdog.isOverdue(task)) {
            slots.grant(task);
        }
        while ((task = slots.blocked.first()) != null && slots.admit(task, crew.size())) {
            if (settings.queueTimeout() > 0) {
                task.since = host.now();
            }
            LockSupport.unpark(task.thread);
        }
    }

    /** Makes sure that each waiting task will be attended to. Returns a worker to rouse outside the lock, if any. */
    @Nullable
    Worker followUp() {
        watchdog.armExpiry();
        if (solo.isOn() || !crew.isShortHanded()) {
            return null;
        }
        Worker worker = crew.summon();
        if (worker == null) {
            watchdog.armRescue();
        }
        return worker;
    }

    /** For a worker that may be about to wait for a task, which its solo would leave to that very worker. */
    void endOwnSolo() {
        if (!solo.isPlayedBy(Nesting.currentWorker())) {
            return;
        }
        Worker summoned;
        synchronized (this) {
            solo.end();
            summoned = followUp();
        }
        rouse(summoned);
    }

    /** Call with the lock released. Returns false if the worker's thread could not be started. */
    boolean rouse(@Nullable Worker worker) {
        if (worker == null) {
            return true;
        }
        try {
            worker.rouse();
            return true;
        } catch (RuntimeException | Error failure) {
            synchronized (this) {
                crew.dismiss(worker);
                watchdog.armRescue();
            }
            host.report("Pool " + settings.pool() + " could not start a thread", failure);
            return false;
        }
    }
}
