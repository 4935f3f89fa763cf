package dev.pooled.runtime.engine;

import dev.pooled.RejectionPolicy;

/** Chooses what becomes of a task that does not fit. It changes nothing; {@link Submitter} acts on the choice. */
final class Overflow {

    /** What the submitter does. */
    enum Action {
        /** It ends the task. */
        REFUSE,
        /** It drops the oldest queued task to make room. */
        DISCARD_OLDEST,
        /** It runs the task. */
        RUN,
        /** It waits for room. */
        WAIT,
        /** It leaves the task to wait for room, and is held back only once its transaction has ended. */
        DEFER
    }

    /** An action, and the reason if that is to refuse. */
    record Choice(Action action, Refusal refusal) {

        static Choice of(Action action) {
            return new Choice(action, Refusal.SATURATED);
        }

        static Choice refuse(Refusal refusal) {
            return new Choice(Action.REFUSE, refusal);
        }
    }

    private Overflow() {}

    /** The policy is a built-in one. */
    static Choice choose(RejectionPolicy policy, Task task, boolean onEventLoop) {
        return switch (policy) {
            case ABORT, CUSTOM -> Choice.refuse(Refusal.SATURATED);
            case DISCARD -> Choice.refuse(discardOrReject(task));
            case DISCARD_OLDEST -> Choice.of(Action.DISCARD_OLDEST);
            case CALLER_RUNS -> holdBack(Action.RUN, task, onEventLoop);
            case BLOCK -> holdBack(Action.WAIT, task, onEventLoop);
        };
    }

    private static Choice holdBack(Action action, Task task, boolean onEventLoop) {
        if (onEventLoop) {
            return Choice.refuse(Refusal.EVENT_LOOP);
        }
        return switch (task.callersTransaction()) {
            case NONE -> Choice.of(action);
            case ACTIVE -> Choice.of(Action.DEFER);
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
