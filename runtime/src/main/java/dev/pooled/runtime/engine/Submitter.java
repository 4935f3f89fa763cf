package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.engine.Admission.Verdict;
import org.jspecify.annotations.Nullable;

/** What the submitting thread does: it offers a task, and applies the rejection policy if that does not fit. */
final class Submitter {

    private final Engine engine;
    private final EngineSettings settings;
    private final Host host;
    private final RejectionHandler handler;
    private final Runner runner;
    private final Lanes lanes;
    private final Throttle throttle;

    Submitter(
            Engine engine,
            EngineSettings settings,
            Host host,
            RejectionHandler handler,
            Runner runner,
            Scheduler scheduler) {
        this.engine = engine;
        this.settings = settings;
        this.host = host;
        this.handler = handler;
        this.runner = runner;
        this.lanes = scheduler.tasks.backlog.lanes;
        this.throttle = scheduler.throttle;
    }

    /** Returns false if this call ended the task without running it. */
    boolean submit(Task task) {
        ThreadState thread = ThreadState.current();
        task.submittedAt = host.now();
        task.followUp |= ThreadState.originOf(thread) != null;
        Worker own = ThreadState.workerOf(thread, engine);
        if (!findLane(task, thread)) {
            return refuse(task, Refusal.KEY_HELD);
        }
        boolean nested = own != null && task.kind() == Task.Kind.RESULT;
        Verdict verdict = nested
                ? submitNested(task, requireNonNull(thread), requireNonNull(own))
                : engine.update(task, (scheduler, offered) -> scheduler.admission.submit(offered));
        return verdict == Verdict.FULL ? overflow(task, own) : conclude(task, verdict, nested ? own : null);
    }

    private Verdict submitNested(Task task, ThreadState thread, Worker own) {
        Run run = new Run(task, thread, false);
        return runner.runIfStarted(run, scheduler -> scheduler.admission.submitNested(run, own));
    }

    /** Gives a task the lane of its key. Returns false if its submitter holds that key and may wait for it. */
    private boolean findLane(Task task, @Nullable ThreadState thread) {
        TaskKey key = task.options().key();
        if (key == null) {
            return true;
        }
        Task parent = task.options().parent();
        Lane lane = lanes.acquire(key, parent == null ? null : parent.limitedLane());
        task.lane = lane;
        return !(task.kind().isAwaited() && ThreadState.holdsKey(thread, lane));
    }

    boolean refuse(Task task, Refusal refusal) {
        return conclude(task, engine.update(scheduler -> scheduler.admission.refuse(task, refusal)), null);
    }

    boolean hold(Task task) {
        task.submittedAt = host.now();
        task.followUp = ThreadState.originOf(ThreadState.current()) != null;
        return conclude(task, engine.update(task, (scheduler, offered) -> scheduler.admission.hold(offered)), null);
    }

    private boolean conclude(Task task, Verdict verdict, @Nullable Worker waitingWorker) {
        if (verdict == Verdict.ACCEPTED && engine.lacksThreads()) {
            if (waitingWorker != null) {
                runner.help(task);
            } else if (engine.update(task, Submitter::refuseIfNoThread)) {
                runner.deliver(task);
                return false;
            }
        }
        if (verdict == Verdict.REFUSED) {
            runner.deliver(task);
        }
        return verdict != Verdict.REFUSED;
    }

    /** A pool that can start no thread works with those that it has. With none, a task might wait for ever. */
    private static boolean refuseIfNoThread(Scheduler scheduler, Task task) {
        return scheduler.workers.total() == 0
                && !task.wasHeld
                && !task.kind().isSubtask()
                && (task.state == TaskState.READY || task.state == TaskState.QUEUED)
                && scheduler.giveUp(task, Refusal.NO_THREAD, TaskState.ENDED);
    }

    private boolean overflow(Task task, @Nullable Worker own) {
        if (task.kind() == Task.Kind.FAN_OUT && (own != null || isInOwnTask())) {
            return defer(task);
        }
        RejectionPolicy policy = settings.policy() == RejectionPolicy.CUSTOM ? askHandler(task) : settings.policy();
        Overflow.Caller caller = own != null
                ? Overflow.Caller.OWN_WORKER
                : host.mayBlock() ? Overflow.Caller.OTHER : Overflow.Caller.EVENT_LOOP;
        Overflow.Choice choice = Overflow.choose(policy, task, caller, throttle);
        // Room under a key may come only when its holder has gone on.
        if (choice.action() == Overflow.Action.WAIT
                && task.lane != null
                && ThreadState.holdsKey(ThreadState.current(), task.lane)) {
            return defer(task);
        }
        if (choice.deferred()) {
            return deferPastTransaction(task, choice.action());
        }
        return switch (choice.action()) {
            case REFUSE -> refuse(task, choice.refusal());
            case DISCARD_OLDEST -> discardOldest(task);
            case RUN -> runHere(task, own);
            case WAIT -> awaitRoom(task);
        };
    }

    /** Whether the thread, though it is no worker, is running one of this pool's tasks as its caller. */
    private boolean isInOwnTask() {
        Task current = CurrentThread.task();
        return current != null
                && engine.update(scheduler -> scheduler.runs.toList().stream().anyMatch(run -> run.task == current));
    }

    private RejectionPolicy askHandler(Task task) {
        try {
            RejectionPolicy chosen = handler.onRejection(task.describe(false), engine.snapshot());
            if (chosen == null || chosen == RejectionPolicy.CUSTOM) {
                throw new IllegalStateException("It returned " + chosen + " instead of a built-in policy");
            }
            return chosen;
        } catch (Throwable failure) {
            host.report(
                    "The RejectionHandler of pool " + settings.pool() + " failed, so the task is rejected", failure);
            return RejectionPolicy.ABORT;
        }
    }

    private boolean discardOldest(Task task) {
        Task dropped = engine.update(task, (scheduler, offered) -> scheduler.admission.discardOldest(offered));
        if (dropped != null) {
            try {
                runner.deliver(dropped);
            } catch (Throwable error) {
                dropped.error = error;
                throw error;
            }
        }
        return dropped != task;
    }

    private boolean runHere(Task task, @Nullable Worker own) {
        Run run = new Run(task, ThreadState.currentOrNew(), false);
        Verdict verdict = runner.runIfStarted(
                run,
                scheduler -> own == null
                        ? scheduler.admission.runOnCaller(run)
                        : scheduler.admission.runOnOwnWorker(run, own));
        if (verdict == Verdict.ACCEPTED && run.thread.isTooDeep()) {
            run.thread.postpone(() -> holdBackSubmitter(task, Overflow.Action.RUN));
        }
        return conclude(task, verdict, null);
    }

    private boolean awaitRoom(Task task) {
        Waiter waiter = new Waiter();
        Verdict verdict = engine.update(scheduler -> scheduler.admission.block(task, waiter));
        if (verdict != Verdict.FULL) {
            return conclude(task, verdict, null);
        }
        engine.spinUntil(waiter, parked -> parked.released);
        engine.park(waiter, Long.MAX_VALUE);
        return conclude(task, engine.update(task, Submitter::stopWaiting), null);
    }

    private static Verdict stopWaiting(Scheduler scheduler, Task task) {
        if (task.state != TaskState.BLOCKED) {
            // Only the drain rejects a blocked task, and it leaves the delivery to the submitter.
            return task.outcome == Outcome.REJECTED ? Verdict.REFUSED : Verdict.ACCEPTED;
        }
        // The submitter was interrupted. That cancels its call, unless the call returned long ago.
        if (task.wasHeld) {
            return scheduler.admission.defer(task);
        }
        scheduler.end(task, Outcome.CANCELLED, null, TaskState.ENDED);
        return Verdict.REFUSED;
    }

    private boolean defer(Task task) {
        return conclude(task, engine.update(task, (scheduler, offered) -> scheduler.admission.defer(offered)), null);
    }

    private boolean deferPastTransaction(Task task, Overflow.Action action) {
        if (!defer(task)) {
            return false;
        }
        task.afterCallersTransaction(() -> holdBackSubmitter(task, action));
        return true;
    }

    /** Applies the policy after all, once the submitter is free to, if the task that it deferred has not found room. */
    private void holdBackSubmitter(Task task, Overflow.Action action) {
        ThreadState thread = ThreadState.currentOrNew();
        if (ThreadState.workerOf(thread, engine) != null) {
            runner.help(task);
        } else if (action == Overflow.Action.RUN) {
            Run run = new Run(task, thread, false);
            runner.runIfStarted(run, scheduler -> scheduler.admission.startDeferredHere(run));
        } else {
            Waiter waiter = new Waiter();
            if (engine.update(scheduler -> scheduler.admission.watchDeferred(task, waiter))) {
                engine.park(waiter, Long.MAX_VALUE);
            }
        }
    }
}
