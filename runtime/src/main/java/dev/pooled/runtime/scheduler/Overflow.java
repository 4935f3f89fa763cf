package dev.pooled.runtime.scheduler;

import dev.pooled.Outcome;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.base.TransactionState;

/** The steps that apply a built-in rejection policy to a task that does not fit. */
public final class Overflow {

    private final Tasks tasks;
    private final Admission admission;
    private final Execution execution;
    private final Placement placement;
    private final Throttle throttle;
    private final Shutdown shutdown;
    private final Counters counters;

    Overflow(Scheduler parts) {
        this.tasks = parts.tasks;
        this.admission = parts.admission;
        this.execution = parts.execution;
        this.placement = parts.placement;
        this.throttle = parts.throttle;
        this.shutdown = parts.shutdown;
        this.counters = parts.counters;
    }

    public Verdict apply(RejectionPolicy policy, Caller caller) {
        Task task = caller.task();
        if (policy == RejectionPolicy.ABORT) {
            return admission.refuse(task, throttle.paused ? Refusal.PAUSED : Refusal.SATURATED);
        }
        // There may be room by now.
        Verdict verdict = admission.submit(task);
        if (verdict != Verdict.FULL) {
            return verdict;
        }
        return switch (policy) {
            case DISCARD -> discard(task);
            case DISCARD_OLDEST -> discardOldest(caller);
            default -> holdBack(policy, caller);
        };
    }

    /** Slows the caller down, by having it run the task or wait for room. */
    private Verdict holdBack(RejectionPolicy policy, Caller caller) {
        if (caller.transaction() == TransactionState.SUSPENDED && admission.tryDefer(caller.task()) != Verdict.FULL) {
            // The task may need that transaction's locks, so it must neither run here nor be waited for.
            return Verdict.ACCEPTED;
        }
        boolean runs = mayRun(policy, caller);
        if (caller.transaction() == TransactionState.ROLLBACK_ONLY || !(runs || mayWait(policy, caller))) {
            return doWithoutCaller(policy, caller);
        }
        if (caller.hasTransactionToEnd()) {
            return deferAndHoldBackLater(caller.task());
        }
        if (runs) {
            return runOnCaller(caller);
        }
        tasks.move(caller.task(), TaskState.BLOCKED);
        return waitForRoom(caller);
    }

    /** To run a task out of its turn would break an order or a limit. */
    private boolean mayRun(RejectionPolicy policy, Caller caller) {
        Task task = caller.task();
        boolean needsTurn =
                throttle.paused || task.lane != null || task.has(Trait.MAY_RETRY) || throttle.rates.interval() != 0;
        return !needsTurn && caller.mayBlock() && (policy == RejectionPolicy.CALLER_RUNS || caller.worker() != null);
    }

    /** A pool's own worker might be waiting for itself, and a thread that only completes a future has other work to do. */
    private boolean mayWait(RejectionPolicy policy, Caller caller) {
        return caller.mayBlock()
                && caller.worker() == null
                && !caller.task().has(Trait.STARTED_BY_COMPLETION)
                && !refusesWhilePaused(policy);
    }

    private boolean refusesWhilePaused(RejectionPolicy policy) {
        return throttle.paused && policy == RejectionPolicy.CALLER_RUNS;
    }

    /** For a caller that can neither run the task nor wait for room. Work that has been accepted, as all in a drain has, must not be lost to that. */
    private Verdict doWithoutCaller(RejectionPolicy policy, Caller caller) {
        Task task = caller.task();
        if (caller.worker() != null && caller.hasTransactionToEnd()) {
            return deferAndHoldBackLater(task);
        }
        if (caller.worker() != null
                || task.has(Trait.FOLLOW_UP)
                || task.has(Trait.WAS_HELD)
                || task.has(Trait.FOR_MESSAGE)
                || !shutdown.isOpen()
                || task.has(Trait.STARTED_BY_COMPLETION)) {
            return admission.defer(task);
        }
        Refusal ofThread = caller.mayBlock() ? Refusal.ROLLBACK_ONLY : Refusal.EVENT_LOOP;
        return admission.refuse(task, refusesWhilePaused(policy) ? Refusal.PAUSED : ofThread);
    }

    private Verdict deferAndHoldBackLater(Task task) {
        Verdict verdict = admission.defer(task);
        return task.state == TaskState.DEFERRED ? Verdict.HOLD_BACK_LATER : verdict;
    }

    /** What a callback starts on a pool's thread takes its turn, and runs there only if it would else be lost. */
    private Verdict runOnCaller(Caller caller) {
        if (caller.isTooDeep() || Admission.isReplaced(caller.worker())) {
            return deferAndHoldBackLater(caller.task());
        }
        Verdict verdict = caller.isInCallback() ? admission.tryDefer(caller.task()) : Verdict.FULL;
        return verdict == Verdict.FULL ? execution.startHere(caller.run(), caller.worker()) : verdict;
    }

    private Verdict waitForRoom(Caller caller) {
        caller.task().waiter = caller.waiter();
        counters.blocked++;
        return Verdict.WAIT;
    }

    /** Applies the policy after all, if the task that the caller has deferred is still without room. */
    public Verdict holdBackLater(RejectionPolicy policy, Caller caller) {
        if (caller.task().state != TaskState.DEFERRED || caller.isTooDeep()) {
            return Verdict.ACCEPTED;
        }
        if (caller.worker() != null) {
            return admission.help(caller.run());
        }
        if (mayRun(policy, caller)) {
            return execution.startHere(caller.run(), null);
        }
        return mayWait(policy, caller) ? waitForRoom(caller) : Verdict.ACCEPTED;
    }

    /**
     * Ends a caller's wait. A task that is still blocked ends with it.
     *
     * @param wasInCycle whether the caller must not wait, while too many tasks are deferred. Else it was interrupted
     */
    public Verdict stopWaiting(Task task, boolean wasInCycle) {
        if (task.state == TaskState.BLOCKED && !wasInCycle) {
            tasks.end(task, Outcome.CANCELLED, null, TaskState.ENDED);
            return Verdict.REFUSED;
        }
        if (task.state == TaskState.BLOCKED) {
            tasks.giveUp(task, Refusal.TOO_MANY_DEFERRED, TaskState.ENDED);
        }
        // Whoever rejects a blocked task leaves the delivery to its caller.
        return task.outcome == Outcome.REJECTED ? Verdict.REFUSED : Verdict.ACCEPTED;
    }

    private Verdict discardOldest(Caller caller) {
        Task victim = placement.victimFor(caller.task());
        if (victim == null) {
            return discard(caller.task());
        }
        // Callbacks are another caller's code, which must not hold this one up.
        boolean handOff = victim.hasCallbacks();
        if (!handOff) {
            caller.dropped().add(victim);
        }
        placement.enqueue(caller.task());
        tasks.giveUp(victim, Refusal.DISCARDED, handOff ? TaskState.UNDELIVERED : TaskState.ENDED);
        return Verdict.ACCEPTED;
    }

    private Verdict discard(Task task) {
        return admission.refuse(task, task.isDiscardable() ? Refusal.DISCARDED : Refusal.SATURATED);
    }
}
