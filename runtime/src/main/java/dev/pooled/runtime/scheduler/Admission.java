package dev.pooled.runtime.scheduler;

import static java.util.Objects.requireNonNull;

import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.base.Bounds;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps for a task that is offered to the pool. */
public final class Admission {

    private final EngineSettings settings;
    private final Tasks tasks;
    private final Lanes lanes;
    private final Workers workers;
    private final Placement placement;
    private final Shutdown shutdown;
    private final Execution execution;

    Admission(Scheduler parts) {
        this.settings = parts.settings;
        this.tasks = parts.tasks;
        this.lanes = tasks.backlog.lanes;
        this.workers = parts.workers;
        this.placement = parts.placement;
        this.shutdown = parts.shutdown;
        this.execution = parts.execution;
    }

    /** Gives a task the lane of its key. This is no step: it runs the key's own code, so call it before taking the lock. */
    public void findLane(Task task) {
        TaskKey key = task.options().key();
        if (key != null) {
            task.lane = lanes.acquire(key);
        }
    }

    public Verdict submit(Task task) {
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
    public Verdict submitNested(Run run, boolean isTooDeep) {
        Task task = run.task;
        Verdict verdict = screen(task);
        if (verdict != null) {
            return verdict;
        }
        if (!placement.mayStart(task) || (task.has(Trait.MAY_RETRY) && !placement.hasPlace(task))) {
            return submit(task);
        }
        if (placement.isBelowMax() && workers.haveThreadFor(tasks.count(TaskState.READY))) {
            placement.giveSlot(task);
            return Verdict.ACCEPTED;
        }
        return isTooDeep || isReplaced(run.worker) ? defer(task) : execution.startHere(run, run.worker);
    }

    /**
     * Submits a task that a callback on one of this pool's own workers may wait for. It takes its turn like any other, as long as another
     * thread could replace that worker.
     */
    public Verdict submitFromCallback(Run run, boolean isTooDeep) {
        if (!workers.canReplace() && !isReplaced(run.worker)) {
            return submitNested(run, isTooDeep);
        }
        workers.deliveryMayWait();
        return submit(run.task);
    }

    /** Accepts a task that will be submitted later. */
    public Verdict hold(Task task) {
        Verdict verdict = screen(task);
        if (verdict != null) {
            return verdict;
        }
        if (tasks.count(TaskState.HELD) + tasks.count(TaskState.DEFERRED, Trait.WAS_HELD) >= Bounds.HELD_TASKS) {
            return refuse(task, Refusal.TOO_MANY_HELD);
        }
        task.traits = task.traits.with(Trait.WAS_HELD);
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
        if (shutdown.abandonIfBehindRetry(task)) {
            return Verdict.ACCEPTED;
        }
        if (!shutdown.accepts(task)) {
            return refuse(task, Refusal.CLOSED);
        }
        Refusal overBound = task.has(Trait.WAS_HELD) || task.has(Trait.SUBTASK) ? null : boundExceededBy(task);
        if (overBound == null) {
            return null;
        }
        if (task.has(Trait.FOR_MESSAGE) && !discards() && settings.policy() != RejectionPolicy.ABORT) {
            task.holdChannelBack();
            return null;
        }
        return refuse(task, overBound);
    }

    private @Nullable Refusal boundExceededBy(Task task) {
        // A stage that leaves nothing unfinished may be just what the pending ones are waiting for.
        if (tasks.count(TaskState.AWAITING_STAGE) >= settings.maxPendingStages()
                && (!task.has(Trait.STAGE) || task.has(Trait.MAY_RETURN_STAGE))) {
            return Refusal.TOO_MANY_STAGES;
        }
        if (tasks.count(TaskState.UNDELIVERED) + tasks.count(TaskState.HANDED_OFF) >= Bounds.WAITING_DELIVERIES) {
            return discards() && task.isDiscardable() ? Refusal.DISCARDED : Refusal.TOO_MANY_DELIVERIES;
        }
        return null;
    }

    private boolean discards() {
        return settings.policy() == RejectionPolicy.DISCARD || settings.policy() == RejectionPolicy.DISCARD_OLDEST;
    }

    /** Ends a task that has not started, unless it has ended already. */
    public Verdict refuse(Task task, Refusal refusal) {
        Refusal exact = task.lane == null || placement.hasShareLeft(task.lane) ? refusal : refusal.forFullKey();
        tasks.settle(task);
        return tasks.giveUp(task, exact, TaskState.ENDED) ? Verdict.REFUSED : Verdict.ACCEPTED;
    }

    /** A pool that can start no thread works with those that it has. With none, a task might wait for ever. */
    public Verdict refuseIfNoThread(Task task) {
        boolean isStranded = workers.total() == 0
                && !task.has(Trait.WAS_HELD)
                && !task.has(Trait.SUBTASK)
                && (task.state == TaskState.READY || task.state == TaskState.QUEUED);
        return isStranded ? refuse(task, Refusal.NO_THREAD) : Verdict.ACCEPTED;
    }

    /** Accepts a task beyond the queue, or refuses it if too many have been. */
    public Verdict defer(Task task) {
        Verdict verdict = tryDefer(task);
        return verdict == Verdict.FULL ? refuse(task, Refusal.TOO_MANY_DEFERRED) : verdict;
    }

    /**
     * Two kinds of call are never turned away here. One that a commit has released still counts against the limit of those that are
     * held, and one for a message holds its channel back.
     */
    public Verdict tryDefer(Task task) {
        boolean isNew = task.state == TaskState.NEW || task.state == TaskState.HELD;
        Verdict verdict = isNew ? submit(task) : task.state == TaskState.BLOCKED ? Verdict.FULL : Verdict.ACCEPTED;
        int deferred = tasks.count(TaskState.DEFERRED) - tasks.count(TaskState.DEFERRED, Trait.WAS_HELD);
        boolean isExempt = task.has(Trait.WAS_HELD) || task.has(Trait.FOR_MESSAGE);
        if (verdict != Verdict.FULL || (deferred >= Bounds.DEFERRED_TASKS && !isExempt)) {
            return verdict;
        }
        tasks.move(task, TaskState.DEFERRED);
        task.holdChannelBack();
        return Verdict.ACCEPTED;
    }

    /** Whether a caller that a returned stage might be waiting for is to go on, though it may be an ordinary producer. */
    public boolean mayDeferOnGuess() {
        return tasks.count(TaskState.AWAITING_STAGE) > 0 && tasks.count(TaskState.DEFERRED) < Bounds.DEFERRED_ON_GUESS;
    }

    /** A worker that has been replaced runs no body, because that would be one more than {@code max-size}. */
    static boolean isReplaced(@Nullable Worker own) {
        return own != null && own.state == Worker.State.REPLACED;
    }

    /** Starts an accepted task on a worker of this pool that is waiting for it, if no other thread is coming for it. */
    public Verdict help(Run run) {
        TaskState state = run.task.state;
        boolean unattended = (state.isInBacklog() && placement.mayStart(run.task))
                || (state == TaskState.READY && workers.areTooFewFor(tasks.count(TaskState.READY)));
        return unattended && !isReplaced(run.worker) ? execution.startHere(run, run.worker) : Verdict.ACCEPTED;
    }

    /** The task that has to start before this one can: the first of its key, or else itself. */
    public Task firstInLine(Task task) {
        Lane key = task.limitedLane();
        return key != null && task.state.isInBacklog() ? requireNonNull(key.head()) : task;
    }

    /** The tasks that hold the key which this one is waiting for. */
    public List<Task> holdersBefore(Task task) {
        Lane key = task.limitedLane();
        return key != null && task.state.isInBacklog()
                ? key.holding.toList().stream().map(entry -> entry.task).toList()
                : List.of();
    }
}
