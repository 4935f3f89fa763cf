package dev.pooled.runtime.engine;

import dev.pooled.RejectionPolicy;

/** Chooses what becomes of a task that does not fit. It changes nothing; {@link Submitter} acts on the choice. */
final class Overflow {

    /** What kind of thread is submitting. */
    enum Caller {
        EVENT_LOOP,
        OWN_WORKER,
        OTHER
    }

    /** What the submitter does. */
    enum Action {
        /** It ends the task. */
        REFUSE,
        /** It drops the oldest queued task to make room. */
        DISCARD_OLDEST,
        /** It runs the task. */
        RUN,
        /** It waits for room. */
        WAIT
    }

    /**
     * An action, and the reason if that is to refuse.
     *
     * @param deferred whether the task waits for room alone, and its submitter acts only once its transaction has ended
     */
    record Choice(Action action, Refusal refusal, boolean deferred) {

        static Choice of(Action action) {
            return new Choice(action, Refusal.SATURATED, false);
        }

        static Choice refuse(Refusal refusal) {
            return new Choice(Action.REFUSE, refusal, false);
        }
    }

    private Overflow() {}

    /** The policy is a built-in one. */
    static Choice choose(RejectionPolicy policy, Task task, Caller caller, Throttle throttle) {
        boolean paused = throttle.paused;
        // To run such a task out of its turn would break an order or a limit.
        boolean needsTurn = paused || task.lane != null || task.mayRetry() || throttle.rates.interval() != 0;
        Refusal full = paused ? Refusal.PAUSED : Refusal.SATURATED;
        return switch (policy) {
            case ABORT, CUSTOM -> Choice.refuse(full);
            case DISCARD -> Choice.refuse(discardOrReject(task));
            case DISCARD_OLDEST -> Choice.of(Action.DISCARD_OLDEST);
            case CALLER_RUNS -> paused ? Choice.refuse(full) : holdBack(!needsTurn, task, caller, full);
            // A worker that waited for room in its own pool might be waiting for itself.
            case BLOCK -> holdBack(!needsTurn && caller == Caller.OWN_WORKER, task, caller, full);
        };
    }

    private static Choice holdBack(boolean runs, Task task, Caller caller, Refusal full) {
        if (caller == Caller.EVENT_LOOP) {
            return Choice.refuse(Refusal.EVENT_LOOP);
        }
        Action action = runs ? Action.RUN : Action.WAIT;
        return switch (task.callersTransaction()) {
            case NONE -> !runs && caller == Caller.OWN_WORKER ? Choice.refuse(full) : Choice.of(action);
            case ACTIVE -> new Choice(action, full, true);
            case ROLLBACK_ONLY -> Choice.refuse(Refusal.ROLLBACK_ONLY);
        };
    }

    /** A bare runnable has no future that could tell of its being dropped. */
    static Refusal discardOrReject(Task task) {
        return task.kind() == Task.Kind.BARE ? Refusal.SATURATED : Refusal.DISCARDED;
    }

    /** Whether a caller under this policy expects a task to be dropped rather than an exception. */
    static boolean discards(RejectionPolicy policy, Task task) {
        return (policy == RejectionPolicy.DISCARD || policy == RejectionPolicy.DISCARD_OLDEST)
                && task.kind() != Task.Kind.BARE;
    }
}
