package dev.pooled.runtime.engine;

import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.base.TransactionState;
import dev.pooled.runtime.scheduler.Admission;
import dev.pooled.runtime.scheduler.Caller;
import dev.pooled.runtime.scheduler.Origin;
import dev.pooled.runtime.scheduler.Refusal;
import dev.pooled.runtime.scheduler.Run;
import dev.pooled.runtime.scheduler.Task;
import dev.pooled.runtime.scheduler.Trait;
import dev.pooled.runtime.scheduler.Verdict;
import dev.pooled.runtime.scheduler.Waiter;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** What the submitting thread does: it offers a task, and applies the rejection policy if that does not fit. */
record Submitter(Engine engine, Runner runner, Admission admission, RejectionHandler handler) {

    /** Returns false if this call ended the task without running it. */
    boolean submit(Task task) {
        ThreadState thread = ThreadState.current();
        Origin origin = offer(task, thread);
        admission.findLane(task);
        if (origin != null && task.has(Trait.AWAITED) && origin.holdsKeyOf(task) && mayWaitForCall(origin, thread)) {
            return refuse(task, Refusal.KEY_HELD);
        }
        boolean workerMayWait = thread.engine == engine && task.has(Trait.AWAITED) && !task.has(Trait.HAS_ITEMS);
        Verdict verdict = workerMayWait
                ? submitAwaited(task, thread)
                : engine.update(task, (rules, same) -> rules.admission.submit(same));
        if (verdict == Verdict.FULL) {
            verdict = overflow(task, thread);
        }
        if (verdict == Verdict.ACCEPTED && engine.lacksThreads()) {
            verdict = workerMayWait
                    ? runWithoutThread(task)
                    : engine.update(rules -> rules.admission.refuseIfNoThread(task));
        }
        return conclude(task, verdict);
    }

    /** A task that returns no stage can wait for its callbacks only in a join, which looks at the key itself. */
    private static boolean mayWaitForCall(Origin origin, ThreadState thread) {
        Task body = CurrentThread.task();
        return origin.mayReturnStage() || (body != null && thread.stages == 0 && body.origin.holdsKey());
    }

    boolean hold(Task task) {
        offer(task, ThreadState.current());
        return conclude(task, engine.update(rules -> rules.admission.hold(task)));
    }

    boolean refuse(Task task, Refusal refusal) {
        return conclude(task, engine.update(rules -> rules.admission.refuse(task, refusal)));
    }

    private @Nullable Origin offer(Task task, ThreadState thread) {
        Origin origin = thread.liveOrigin();
        task.offer(engine.host.now(), origin, engine.waits.poolsWithPendingStages.get() > 0);
        return origin;
    }

    private Verdict submitAwaited(Task task, ThreadState thread) {
        Run run = new Run(task, thread.worker);
        return runner.runIfStarted(
                run,
                thread,
                rules -> thread.delivering
                        ? rules.admission.submitFromCallback(run, thread.isTooDeep())
                        : rules.admission.submitNested(run, thread.isTooDeep()));
    }

    private Verdict runWithoutThread(Task task) {
        return runner.help(task) ? Verdict.RUN_HERE : Verdict.ACCEPTED;
    }

    private boolean conclude(Task task, Verdict verdict) {
        if (verdict == Verdict.REFUSED) {
            runner.deliver(task);
        }
        return verdict != Verdict.REFUSED;
    }

    private Verdict overflow(Task task, ThreadState thread) {
        // A task's own fan-out is part of its work, under any policy.
        if (task.has(Trait.HAS_ITEMS) && thread.poolsHeldUp(true).contains(engine.pool())) {
            return engine.update(rules -> rules.admission.defer(task));
        }
        RejectionPolicy policy =
                engine.settings.policy() == RejectionPolicy.CUSTOM ? askHandler(task) : engine.settings.policy();
        Caller caller = callerOf(task, thread, task.callersTransaction());
        Verdict verdict = runner.runIfStarted(caller.run(), thread, rules -> rules.overflow.apply(policy, caller));
        if (verdict == Verdict.HOLD_BACK_LATER && caller.hasTransactionToEnd()) {
            task.afterCallersTransaction(() -> holdBack(task, policy));
        } else if (verdict == Verdict.HOLD_BACK_LATER) {
            thread.postpone(() -> holdBack(task, policy));
        }
        for (Task dropped : caller.dropped()) {
            try {
                runner.deliver(dropped);
            } catch (Throwable error) {
                dropped.error = error;
                throw error;
            }
        }
        return verdict == Verdict.WAIT ? awaitRoom(task, caller.waiter(), thread) : verdict;
    }

    private Caller callerOf(Task task, ThreadState thread, TransactionState transaction) {
        return new Caller(
                new Run(task, thread.worker),
                new Waiter(),
                thread.workerOf(engine),
                engine.host.mayBlock(),
                thread.isTooDeep(),
                thread.delivering && (thread.worker != null || thread.isCallbackThread),
                transaction,
                new ArrayList<>());
    }

    private RejectionPolicy askHandler(Task task) {
        try {
            RejectionPolicy chosen = handler.onRejection(task.describe(false), engine.snapshot());
            if (chosen == null || chosen == RejectionPolicy.CUSTOM) {
                throw new IllegalStateException("It returned " + chosen + " instead of a built-in policy");
            }
            return chosen;
        } catch (Throwable failure) {
            engine.host.report(
                    "The RejectionHandler of pool " + engine.pool() + " failed, so the task is rejected", failure);
            return RejectionPolicy.ABORT;
        }
    }

    /** A wait that may close a cycle is left out, and the task deferred. If too many are, only a sure cycle keeps the caller from waiting. */
    private Verdict awaitRoom(Task task, Waiter waiter, ThreadState thread) {
        boolean isInCycle = !waitUnlessInCycle(waiter, thread, true)
                && engine.update(rules -> rules.admission.tryDefer(task)) == Verdict.FULL
                && !waitUnlessInCycle(waiter, thread, false);
        return engine.update(rules -> rules.overflow.stopWaiting(task, isInCycle));
    }

    /** Applies the policy to a caller whose task has been deferred. */
    private void holdBack(Task task, RejectionPolicy policy) {
        ThreadState thread = ThreadState.current();
        Caller caller = callerOf(task, thread, TransactionState.NONE);
        if (runner.runIfStarted(caller.run(), thread, rules -> rules.overflow.holdBackLater(policy, caller))
                == Verdict.WAIT) {
            waitUnlessInCycle(caller.waiter(), thread, true);
        }
    }

    /** Returns false if it has not waited to the end, because the room might only come when this thread has gone on. */
    private boolean waitUnlessInCycle(Waiter waiter, ThreadState thread, boolean orPossibleCycle) {

        try (WaitGraph.Wait wait = engine.waits.forRoom(
                thread.poolsHeldUp(orPossibleCycle), engine.pool(), orPossibleCycle ? waiter : null)) {
            if (wait == null) {
                return false;
            }
            engine.spinUntil(waiter, Waiter::isReleased);
            // Nothing tells what a returned stage is waiting for, so one that keeps room in the pool may be waiting for
            // this thread.
            boolean mayHoldStageUp = orPossibleCycle
                    && !waiter.isReleased()
                    && (thread.worker != null || CurrentThread.isInPlainCallback());
            while (!waiter.isReleased() && !Thread.currentThread().isInterrupted()) {
                if (waiter.takeExcuse()
                        || (mayHoldStageUp && engine.update(rules -> rules.admission.mayDeferOnGuess()))) {
                    return false;
                }
                engine.park(waiter, mayHoldStageUp ? Engine.CHECK_NANOS : Long.MAX_VALUE);
            }
            return true;
        }
    }
}
