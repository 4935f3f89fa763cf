package dev.pooled.runtime.engine;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The steps of the {@link Scheduler} for a task that is offered to the pool. Guarded by the engine's lock. */
final class Admission {

    /** What became of a task that was offered. */
    enum Verdict {
        /** The pool has it, or it has been cancelled. */
        ACCEPTED,
        /** The pool has ended it, and the submitter has to deliver that outcome. */
        REFUSED,
        /** It does not fit, and is still the submitter's. */
        FULL,
        /** It has started on the submitter's thread, which has to run it. */
        RUN_HERE
    }

    private final Scheduler scheduler;
    private final EngineSettings settings;
    private final Tasks tasks;
    private final Workers workers;
    private final Counters counters;
    private final Placement placement;

    Admission(Scheduler scheduler, EngineSettings settings) {
        this.scheduler = scheduler;
        this.settings = settings;
        this.tasks = scheduler.tasks;
        this.workers = scheduler.workers;
        this.counters = scheduler.counters;
        this.placement = scheduler.placement;
    }

    Verdict submit(Task task) {
        Verdict verdict = screen(task);
        if (verdict != null) {
            return verdict;
        }
        workers.retryStartIfEmpty();
        return placement.admit(task) ? Verdict.ACCEPTED : Verdict.FULL;
    }

    /**
     * Submits a task that one of this pool's own workers may wait for. In the queue it could wait for that very worker,
     * so if it may start at all, it gets another thread or else runs on the worker.
     */
    Verdict submitNested(Run run, Worker submitter) {
        Verdict verdict = screen(run.task);
        if (verdict != null) {
            return verdict;
        }
        if (!placement.mayStart(run.task) || (run.task.mayRetry() && !placement.hasPlace(run.task))) {
            return submit(run.task);
        }
        if (!placement.isBelowMax() || !workers.haveThreadFor(tasks.count(TaskState.READY), submitter)) {
            return runOnOwnWorker(run, submitter);
        }
        if (submitter.isDelivering()) {
            workers.deliveryMayWait();
        }
        placement.giveSlot(run.task);
        return Verdict.ACCEPTED;
    }

    /** Accepts a task that will be submitted later. */
    Verdict hold(Task task) {
        Verdict verdict = screen(task);
        if (verdict != null) {
            return verdict;
        }
        if (tasks.count(TaskState.HELD) >= Bounds.HELD_TASKS) {
            return refuse(task, Refusal.TOO_MANY_HELD);
        }
        task.wasHeld = true;
        tasks.move(task, TaskState.HELD);
        return Verdict.ACCEPTED;
    }

    /** Deals with a task that cannot be taken however much room there is. Returns null for any other. */
    private @Nullable Verdict screen(Task task) {
        if (task.outcome != null) {
            // It was ended before its submitter had found its lane.
            tasks.settle(task);
            return Verdict.ACCEPTED;
        }
        Shutdown.Phase phase = scheduler.shutdown.phase();
        if (task.lane != null
                && task.lane.abandoned
                && phase == Shutdown.Phase.DRAINING
                && (task.followUp || task.wasHeld)) {
            scheduler.shutdown.abandon(task);
            return Verdict.ACCEPTED;
        }
        if (task.wasHeld || (task.kind().isSubtask() && phase != Shutdown.Phase.STOPPED)) {
            return null;
        }
        if (phase == Shutdown.Phase.STOPPED || (phase == Shutdown.Phase.DRAINING && !task.followUp)) {
            return refuse(task, Refusal.CLOSED);
        }
        return screenForBounds(task);
    }

    private @Nullable Verdict screenForBounds(Task task) {
        // A stage that leaves nothing unfinished may be just what the pending ones are waiting for.
        if (tasks.count(TaskState.AWAITING_STAGE) >= settings.maxPendingStages()
                && (task.kind() != Task.Kind.STAGE || task.mayReturnStage())) {
            return refuse(task, Refusal.TOO_MANY_STAGES);
        }
        if (tasks.count(TaskState.UNDELIVERED) + tasks.count(TaskState.HANDED_OFF) >= Bounds.WAITING_DELIVERIES) {
            return refuse(
                    task, Overflow.discards(settings.policy(), task) ? Refusal.DISCARDED : Refusal.TOO_MANY_DELIVERIES);
        }
        return null;
    }

    // Overflow: what a submitter can do with a task that did not fit. There may be room by now.

    /** Ends a task that has not started, unless it has ended already. */
    Verdict refuse(Task task, Refusal refusal) {
        Refusal exact = task.lane == null || tasks.backlog.hasShareLeft(task.lane) ? refusal : refusal.forFullKey();
        tasks.settle(task);
        return scheduler.giveUp(task, exact, TaskState.ENDED) ? Verdict.REFUSED : Verdict.ACCEPTED;
    }

    Verdict block(Task task, Waiter submitter) {
        Verdict verdict = submit(task);
        if (verdict == Verdict.FULL) {
            task.waiter = submitter;
            tasks.move(task, TaskState.BLOCKED);
            counters.blocked++;
        }
        return verdict;
    }

    Verdict defer(Task task) {
        Verdict verdict = task.state == TaskState.BLOCKED ? Verdict.FULL : submit(task);
        if (verdict != Verdict.FULL) {
            return verdict;
        }
        if (tasks.count(TaskState.DEFERRED) >= Bounds.DEFERRED_TASKS) {
            return refuse(task, Refusal.TOO_MANY_DEFERRED);
        }
        tasks.move(task, TaskState.DEFERRED);
        return Verdict.ACCEPTED;
    }

    /** Makes room by dropping a task. Returns the one whose outcome the submitter has to deliver, if any. */
    @Nullable
    Task discardOldest(Task task) {
        Verdict verdict = submit(task);
        Task victim = placement.isBehindWaiter(task) ? null : tasks.backlog.victimFor(task);
        if (verdict == Verdict.FULL && victim == null) {
            verdict = refuse(task, Overflow.discardOrReject(task));
        }
        if (verdict != Verdict.FULL || victim == null) {
            return verdict == Verdict.REFUSED ? task : null;
        }
        // Callbacks are another caller's code, which must neither hold this submitter up nor see its context.
        boolean handOff = victim.hasCallbacks();
        placement.enqueue(task);
        scheduler.giveUp(victim, Refusal.DISCARDED, handOff ? TaskState.UNDELIVERED : TaskState.ENDED);
        return handOff ? null : victim;
    }

    Verdict runOnCaller(Run run) {
        Verdict verdict = screen(run.task);
        if (verdict != null) {
            return verdict;
        }
        return run.thread.isTooDeep() || !placement.mayStart(run.task) ? defer(run.task) : startHere(run, null);
    }

    /** A worker that has been replaced runs no body, because that would be one more than {@code max-size}. */
    Verdict runOnOwnWorker(Run run, Worker worker) {
        Verdict verdict = screen(run.task);
        if (verdict != null) {
            return verdict;
        }
        return run.thread.isTooDeep() || !placement.mayStart(run.task) || worker.state == Worker.State.REPLACED
                ? defer(run.task)
                : startHere(run, worker);
    }

    /** Starts an accepted task on a worker that is waiting for it, if no other thread is coming for it. */
    Verdict help(Run run, Worker worker) {
        TaskState state = run.task.state;
        boolean unattended = (state.isInBacklog() && placement.mayStart(run.task))
                || (state == TaskState.READY && workers.areTooFewFor(tasks.count(TaskState.READY)));
        return unattended && worker.state != Worker.State.REPLACED ? startHere(run, worker) : Verdict.ACCEPTED;
    }

    /** The task that a worker has to run first, to get on with one that it is waiting for. */
    Task firstInLine(Task task) {
        Lane key = task.limitedLane();
        Task head = key != null && task.state.isInBacklog() ? key.head() : null;
        if (key == null || head == null) {
            return task;
        }
        Set<Task> subtasks = key.subtasksOfHolders;
        return subtasks == null || subtasks.isEmpty() || placement.mayStart(head)
                ? head
                : subtasks.iterator().next();
    }

    /** Starts a deferred task on its submitter after all. */
    Verdict startDeferredHere(Run run) {
        boolean mayRun =
                run.task.state == TaskState.DEFERRED && !run.thread.isTooDeep() && placement.mayStart(run.task);
        return mayRun ? startHere(run, null) : Verdict.ACCEPTED;
    }

    /** Has a waiter released when a deferred task finds room. Returns false if it has found some already. */
    boolean watchDeferred(Task task, Waiter submitter) {
        task.waiter = submitter;
        boolean waits = task.state == TaskState.DEFERRED;
        counters.blocked += waits ? 1 : 0;
        return waits;
    }

    private Verdict startHere(Run run, @Nullable Worker worker) {
        scheduler.start(run);
        counters.callerRuns++;
        if (worker != null && worker.isDelivering()) {
            workers.move(worker, Worker.State.RUNNING);
            run.deliveringWorker = worker;
        }
        return Verdict.RUN_HERE;
    }
}
