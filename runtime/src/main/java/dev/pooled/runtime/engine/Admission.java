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

    /** Caller-runs deeper than this are queued instead, past the capacity if need be, so that stacks stay shallow. */
    private static final int MAX_CALLER_RUN_DEPTH = 16;

    /** A worker that waits for such a queued task runs it after all, up to this depth, rather than deadlock. */
    private static final int MAX_HELPING_DEPTH = 128;

    private final Engine engine;
    private final RejectionHandler handler;

    /** The handler is asked only under {@link RejectionPolicy#CUSTOM}. */
    public Admission(Engine engine, RejectionHandler handler) {
        this.engine = engine;
        this.handler = handler;
    }

    /** Submits a task. If it is refused, it has been settled as {@link Outcome#REJECTED} by the time this returns. */
    public void submit(Task task) {
        submit(task, engine.settings.policy());
    }

    /** Accepts a task that will be submitted later. Returns false if it was refused. */
    public boolean hold(Task task) {
        if (engine.hold(task)) {
            return true;
        }
        refuse(task, Refusal.CLOSED);
        return false;
    }

    /** Called before waiting without limit for a task: if that would be its own pool's worker waiting, runs it. */
    public void helpWith(Task task) {
        if (Nesting.isWorkerOf(engine) && Nesting.callerRunDepth() < MAX_HELPING_DEPTH && engine.claim(task, true)) {
            engine.execution.runOnCaller(task);
        }
    }

    private void submit(Task task, RejectionPolicy policy) {
        switch (engine.offer(task)) {
            case ACCEPTED -> {}
            case FULL -> overflow(task, policy);
            case NESTED -> runOnCaller(task);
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

    private void holdUpCaller(Task task, RejectionPolicy policy) {
        if (!engine.host.mayBlock()) {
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
                if (policy == RejectionPolicy.CALLER_RUNS || Nesting.isWorkerOf(engine)) {
                    runOnCaller(task);
                } else if (!engine.awaitRoom(task)) {
                    refuse(task, engine.isOpen() ? Refusal.INTERRUPTED : Refusal.CLOSED);
                }
            }
        }
    }

    private void runOnCaller(Task task) {
        if (Nesting.callerRunDepth() >= MAX_CALLER_RUN_DEPTH) {
            if (!engine.retry(task, full -> full.queue.add(task))) {
                refuse(task, Refusal.CLOSED);
            }
        } else if (engine.claim(task, false)) {
            engine.execution.runOnCaller(task);
        } else {
            refuse(task, Refusal.CLOSED);
        }
    }

    private void discard(Task task) {
        if (task.kind() == Task.Kind.BARE) {
            refuse(task, Refusal.SATURATED);
        } else if (engine.decide(task, Outcome.DISCARDED, discardNotice(task))) {
            engine.execution.settle(task);
        }
    }

    private void discardOldest(Task task) {
        List<Task> dropped = new ArrayList<>(1);
        boolean open = engine.retry(task, full -> {
            Task oldest = full.queue.oldestDroppable();
            if (oldest != null) {
                engine.end(oldest, Outcome.DISCARDED, discardNotice(oldest));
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
            } else if (engine.host.mayBlock()) {
                engine.execution.settle(victim);
            } else {
                // The victim's callbacks expect a thread on which they may block.
                engine.execution.settleElsewhere(victim);
            }
        }
    }

    private @Nullable TaskRejectedException discardNotice(Task task) {
        return task.kind() == Task.Kind.VOID ? null : Refusal.DISCARDED.exception(engine.pool(), engine.snapshot());
    }

    private void refuse(Task task, Refusal refusal) {
        if (engine.decide(task, Outcome.REJECTED, refusal.exception(engine.pool(), engine.snapshot()))) {
            engine.execution.settleRefused(task);
        }
    }
}
