package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskRejectedException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The way into an engine: offers a task, and applies the rejection policy if it does not fit. */
public final class Admission {

    private final PoolState state;
    private final Intake intake;
    private final RejectionHandler handler;

    /** The handler is asked only under {@link RejectionPolicy#CUSTOM}. */
    public Admission(Engine engine, RejectionHandler handler) {
        this.state = engine.state;
        this.intake = new Intake(state);
        this.handler = handler;
    }

    /** Submits a task. If it is refused, it has been settled as {@link Outcome#REJECTED} by the time this returns. */
    public void submit(Task task) {
        submit(task, state.settings.policy());
    }

    /** Accepts a task that will be submitted later. Returns false if it was refused. */
    public boolean hold(Task task) {
        if (intake.hold(task)) {
            return true;
        }
        refuse(task, Refusal.CLOSED);
        return false;
    }

    /** Called before waiting without limit for a task: if that would be its own pool's worker waiting, runs it. */
    public void helpWith(Task task) {
        if (Nesting.mayHelp(state)) {
            state.endOwnSolo();
            if (intake.claim(task, true)) {
                state.execution.runOnCaller(task);
            }
        }
    }

    private void submit(Task task, RejectionPolicy policy) {
        switch (intake.offer(task)) {
            case ACCEPTED -> {}
            case FULL -> overflow(task, policy);
            case NESTED -> runOnCallerOrQueue(task);
            case NO_THREAD -> refuse(task, Refusal.NO_THREAD);
            case CLOSED -> refuse(task, Refusal.CLOSED);
        }
    }

    private void overflow(Task task, RejectionPolicy policy) {
        switch (policy) {
            case ABORT -> refuse(task, Refusal.SATURATED);
            case DISCARD -> discard(task);
            case DISCARD_OLDEST -> discardOldest(task);
            case CALLER_RUNS, BLOCK -> holdUpCaller(task, policy);
            case CUSTOM -> overflow(task, askHandler(task));
        }
    }

    private RejectionPolicy askHandler(Task task) {
        try {
            RejectionPolicy chosen = handler.onRejection(task.describe(false), state.snapshot());
            if (chosen == null || chosen == RejectionPolicy.CUSTOM) {
                throw new IllegalStateException("It returned " + chosen + " instead of a built-in policy");
            }
            return chosen;
        } catch (Throwable failure) {
            state.host.report(
                    "The RejectionHandler of pool " + state.settings.pool() + " failed, so the task is rejected",
                    failure);
            return RejectionPolicy.ABORT;
        }
    }

    private void holdUpCaller(Task task, RejectionPolicy policy) {
        if (!state.host.mayBlock()) {
            refuse(task, Refusal.EVENT_LOOP);
            return;
        }
        switch (task.callersTransaction()) {
            case ROLLBACK_ONLY -> refuse(task, Refusal.ROLLBACK_ONLY);
            case ACTIVE -> {
                if (hold(task)) {
                    task.afterCallersTransaction(() -> submit(task, policy));
                }
            }
            case NONE -> {
                if (policy == RejectionPolicy.CALLER_RUNS || Nesting.isWorkerOf(state)) {
                    runOnCallerOrQueue(task);
                } else if (!intake.awaitRoom(task)) {
                    refuse(task, state.phase == PoolState.Phase.OPEN ? Refusal.INTERRUPTED : Refusal.CLOSED);
                }
            }
        }
    }

    private void runOnCallerOrQueue(Task task) {
        if (Nesting.isTooDeepToRun()) {
            // Past the capacity if need be: the task was about to be run, so it is not refused now.
            if (!intake.retry(task, full -> full.queue.add(task))) {
                refuse(task, Refusal.CLOSED);
            }
        } else if (intake.claim(task, false)) {
            state.execution.runOnCaller(task);
        } else {
            refuse(task, Refusal.CLOSED);
        }
    }

    private void discard(Task task) {
        if (task.kind() == Task.Kind.BARE) {
            refuse(task, Refusal.SATURATED);
        } else if (state.decide(task, Outcome.DISCARDED, discardNotice(task))) {
            state.execution.settle(task);
        }
    }

    private void discardOldest(Task task) {
        List<Task> dropped = new ArrayList<>(1);
        boolean open = intake.retry(task, full -> {
            Task oldest = full.queue.oldestDroppable();
            if (oldest != null) {
                state.end(oldest, Outcome.DISCARDED, discardNotice(oldest));
                full.queue.add(task);
            }
            dropped.add(oldest == null ? task : oldest);
        });
        if (!open) {
            refuse(task, Refusal.CLOSED);
        }
        for (Task victim : dropped) {
            if (victim == task) {
                discard(task);
            } else if (victim.hasCallbacks()) {
                // They are someone else's, and must neither see this caller's context nor hold it up.
                state.execution.settleElsewhere(victim);
            } else {
                state.execution.settle(victim);
            }
        }
    }

    private @Nullable TaskRejectedException discardNotice(Task task) {
        return task.kind() == Task.Kind.VOID
                ? null
                : Refusal.DISCARDED.exception(state.settings.pool(), state.snapshot());
    }

    private void refuse(Task task, Refusal refusal) {
        if (state.decide(task, Outcome.REJECTED, refusal.exception(state.settings.pool(), state.snapshot()))) {
            state.execution.settleRefused(task);
        }
    }
}
