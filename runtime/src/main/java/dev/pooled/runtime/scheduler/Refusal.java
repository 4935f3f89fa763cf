package dev.pooled.runtime.scheduler;

import dev.pooled.Outcome;
import dev.pooled.TaskRejectedException;
import dev.pooled.TaskRejectedException.Reason;
import dev.pooled.runtime.base.Bounds;
import java.util.List;

/** The ways in which a pool gives a task up, each with its remedy. {@code @} stands for the pool's key prefix. */
@SuppressWarnings("ImmutableEnumChecker")
public enum Refusal {
    SATURATED(Reason.SATURATED, "is full", "Raise @max-size or @queue-capacity, or change @rejection-policy."),
    KEY_SATURATED(
            Reason.SATURATED,
            "has no place left in its queue for the task's key",
            "Raise @per-key.queue-capacity or @queue-capacity, or change @rejection-policy."),
    PAUSED(Reason.SATURATED, "is paused, and has no room in its queue", "Resume it, or raise @queue-capacity."),
    KEY_HELD(
            Reason.SATURATED,
            "was asked for a result by a task that holds the same key, which would wait for itself",
            "Call the code directly, or through a void method."),
    KEY_AWAITS_COMMIT(
            Reason.SATURATED,
            "was asked for a result under a key that has an afterCommit call waiting for the caller's transaction",
            "Ask after the commit, or through a void method."),
    NO_THREAD(
            Reason.SATURATED,
            "could not start a thread, and has none",
            "Raise the system's limit on threads, or lower that of other pools."),
    ROLLBACK_ONLY(
            Reason.SATURATED,
            "is full, and the caller's transaction is rollback-only, so the task cannot wait for its end",
            "Raise @max-size or @queue-capacity."),
    TOO_MANY_DEFERRED(
            Reason.SATURATED,
            "is full, and " + Bounds.DEFERRED_TASKS + " calls from transactions or other tasks wait for room already",
            "Make fewer calls at a time, or raise @queue-capacity."),
    TOO_MANY_HELD(
            Reason.SATURATED,
            "has " + Bounds.HELD_TASKS + " afterCommit calls that wait for their transactions",
            "Commit more often, or pass more work to each call."),
    TOO_MANY_STAGES(
            Reason.SATURATED,
            "has reached its limit of tasks whose returned stage is unfinished",
            "Set @run-timeout to end those that hang, or raise @max-pending-stages."),
    TOO_MANY_DELIVERIES(
            Reason.SATURATED,
            "has " + Bounds.WAITING_DELIVERIES + " ended tasks whose callbacks have not run yet",
            "Keep slow work out of TaskFailed observers and synchronous stages."),
    EVENT_LOOP(
            Reason.EVENT_LOOP,
            "is full, and an event loop may neither run a task nor wait for room",
            "Raise @max-size or @queue-capacity, or call from a worker thread."),
    KEY_EVENT_LOOP(
            Reason.EVENT_LOOP,
            "has no place left in its queue for the task's key, and an event loop may not wait for one",
            "Raise @per-key.queue-capacity or @queue-capacity, or call from a worker thread."),
    DISCARDED(
            Outcome.DISCARDED,
            Reason.DISCARDED,
            "was full and discarded the task",
            "Raise @max-size or @queue-capacity, or change @rejection-policy."),
    EXPIRED(
            Outcome.EXPIRED,
            Reason.EXPIRED,
            "had no thread for the task in time",
            "Raise @max-size or @queue-timeout."),
    CLOSED(
            Reason.SHUTDOWN,
            "is shutting down",
            "Until @shutdown.timeout it takes work from its own tasks only. Stop producers on PoolDraining."),
    ABANDONED(
            Outcome.ABANDONED,
            Reason.SHUTDOWN,
            "stopped before the task was finished",
            "Raise @shutdown.timeout, or save such tasks on PoolStopped.");

    final Outcome outcome;

    private final Reason reason;
    private final String problem;
    private final List<String> remedy;

    Refusal(Reason reason, String problem, String remedy) {
        this(Outcome.REJECTED, reason, problem, remedy);
    }

    Refusal(Outcome outcome, Reason reason, String problem, String remedy) {
        this.outcome = outcome;
        this.reason = reason;
        this.problem = problem;
        this.remedy = List.of(remedy.split("@", -1));
    }

    /** What this is if the task's key has used up its share of the queue. */
    Refusal forFullKey() {
        return switch (this) {
            case SATURATED, PAUSED -> KEY_SATURATED;
            case EVENT_LOOP -> KEY_EVENT_LOOP;
            default -> this;
        };
    }

    /** The figures, if there are any, begin with a space. */
    public String message(String pool, String figures) {
        return "Pool " + pool + " " + problem + figures + ". " + String.join(EngineSettings.keyPrefix(pool), remedy);
    }

    public RuntimeException exception(String pool, Snapshot figures, boolean started) {
        // These two are mistakes in the caller's code, which waiting or scaling would not cure.
        if (this == KEY_HELD || this == KEY_AWAITS_COMMIT) {
            return new IllegalStateException(message(pool, ""));
        }
        return new TaskRejectedException(pool, reason, message(pool, " (" + figures + ")"), started);
    }
}
