package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.TaskInfo;
import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.engine.PoolState.Phase;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * A bounded thread pool in which every submission ends in exactly one outcome.
 *
 * <p>There is one lock, {@link PoolState}. Under it, {@link Slots} says who may run, {@link Crew} which thread runs it,
 * and {@link Ledger} counts; {@link Intake}, {@link Worker} and {@link Watchdog} take it for submitters, threads and
 * alarms. Application code never runs under the lock: {@link Admission} applies the overflow policies and
 * {@link Execution} runs bodies and callbacks, both outside it. The one way around the lock is the {@link Inbox}, which
 * is open during a {@link Solo}.
 *
 * <pre>
 * submit -&gt; [inbox | blocked] -&gt; [queued] -&gt; ready -&gt; on a worker -&gt; [loose: its stage is pending] -&gt; ended
 *        -&gt; loose: with its submitter, who runs it, refuses it or holds it for a transaction
 * </pre>
 *
 * <p>An unfinished task is in the inbox, in exactly one list, or on a worker. Whoever sets its outcome, under the lock,
 * has the sole duty to settle it. A body keeps its slot until it returns, whatever its outcome, and gives it up before
 * the task is settled. So a worker that is running a future's callbacks has no slot, and a ready task may be waiting
 * for it; if that lasts, the watchdog starts a stand-in.
 */
public final class Engine {

    final PoolState state;

    private final EngineSettings settings;
    private final Slots slots;
    private final Crew crew;
    private final Spinner callerSpinner;
    private final CountDownLatch stopped = new CountDownLatch(1);

    public Engine(EngineSettings settings, Host host, ThreadFactory threads) {
        this.state = new PoolState(settings, host, threads);
        this.settings = settings;
        this.slots = state.slots;
        this.crew = state.crew;
        this.callerSpinner = state.callerSpinner;
    }

    /** Cancels a task, unless it has ended already. */
    public boolean cancel(Task task, boolean interrupt) {
        if (!state.decide(task, Outcome.CANCELLED, null)) {
            return false;
        }
        if (interrupt) {
            task.interrupt();
        }
        state.execution.settle(task);
        return true;
    }

    /** Gives a brief task the chance to finish before its caller parks to wait for it. */
    public void spinFor(Future<?> future) {
        callerSpinner.await(future, Future::isDone);
    }

    public void prestart() {
        Worker worker;
        do {
            synchronized (state) {
                boolean wanted = !settings.threadPerTask()
                        && crew.size() < slots.limits().coreSize();
                worker = wanted ? crew.recruit() : null;
            }
        } while (worker != null && state.rouse(worker));
    }

    /** Sets new limits, and returns the old ones. */
    public PoolLimits resize(PoolLimits limits) {
        PoolLimits old;
        List<Worker> idle;
        Worker summoned;
        synchronized (state) {
            state.solo.end();
            old = slots.limits();
            slots.resize(limits);
            state.refill(limits.maxSize() > old.maxSize());
            idle = crew.summonAllIdle();
            summoned = state.followUp();
        }
        idle.forEach(state::rouse);
        state.rouse(summoned);
        return old;
    }

    /** From now on, accepts only work that follows from tasks already accepted. */
    public void drain() {
        synchronized (state) {
            state.solo.closeInbox();
            if (state.phase == Phase.OPEN) {
                state.phase = Phase.DRAINING;
            }
            for (Task task : slots.blocked.toList()) {
                if (!task.owed) {
                    state.loose.add(task);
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
        synchronized (state) {
            drain();
            state.phase = Phase.STOPPED;
            running = crew.runningTasks();
            // Any other loose task was never accepted, and is about to be refused to its submitter.
            List<Task> accepted = state.loose.toList().stream()
                    .filter(task -> task.owed || task.started)
                    .toList();
            abandoned = Stream.of(running, slots.ready.toList(), slots.queue.toList(), slots.blocked.toList(), accepted)
                    .flatMap(List::stream)
                    .filter(task -> task.outcome == null)
                    .toList();
            TaskRejectedException failure = Refusal.ABANDONED.exception(settings.pool(), snapshot());
            abandoned.forEach(task -> state.end(task, Outcome.ABANDONED, failure));
            idle = crew.summonAllIdle();
        }
        stopped.countDown();
        running.forEach(Task::interrupt);
        idle.forEach(state::rouse);
        abandoned.forEach(state.execution::settleElsewhere);
        return abandoned.stream().map(task -> task.describe(task.started)).toList();
    }

    public String pool() {
        return settings.pool();
    }

    public void handOff(Runnable applicationCode) {
        state.host.handOff(applicationCode);
    }

    public boolean isOpen() {
        return state.phase == Phase.OPEN;
    }

    public boolean isStopped() {
        return state.phase == Phase.STOPPED;
    }

    /** Waits, in real time, until every task is settled and every body has returned. */
    public boolean awaitIdle(long nanos) {
        return state.awaitIdle(nanos);
    }

    public Snapshot snapshot() {
        return state.snapshot();
    }

    public boolean awaitTermination(long nanos) throws InterruptedException {
        long start = System.nanoTime();
        return stopped.await(nanos, NANOSECONDS) && awaitIdle(nanos - (System.nanoTime() - start));
    }

    long offers() {
        synchronized (state) {
            state.solo.closeInbox();
            return state.ledger.offers();
        }
    }

    public List<Thread> threads() {
        synchronized (state) {
            return crew.threads();
        }
    }

    /** The bodies that have been running longest, oldest first. */
    public List<RunningTask> longestRunning(int limit) {
        return RunningTask.oldestOf(startedTasks(), limit, state.host.now());
    }

    /** The tasks that have begun and are not over. */
    public List<Task> startedTasks() {
        synchronized (state) {
            return Stream.concat(
                            crew.runningTasks().stream(),
                            state.loose.toList().stream().filter(task -> task.started))
                    .toList();
        }
    }
}
