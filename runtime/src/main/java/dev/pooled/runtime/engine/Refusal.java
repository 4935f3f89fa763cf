package dev.pooled.runtime.engine;

import dev.pooled.TaskRejectedException;
import dev.pooled.TaskRejectedException.Reason;
import java.util.List;

/** The ways in which a pool fails to run a task, each with its remedy. {@code @} stands for the pool's key prefix. */
@SuppressWarnings("ImmutableEnumChecker")
enum Refusal {
    SATURATED(Reason.SATURATED, "is full", "Raise @max-size or @queue-capacity, or change @rejection-policy."),
    NO_THREAD(Reason.SATURATED, "could not start a thread", "Lower @max-size, or raise the system's limit on threads."),
    INTERRUPTED(
            Reason.SATURATED,
            "is full, and the caller was interrupted while it waited for room",
            "Raise @max-size or @queue-capacity."),
    ROLLBACK_ONLY(
            Reason.SATURATED,
            "is full, and the caller's transaction is rollback-only, so the task cannot wait for its end",
            "Raise @max-size or @queue-capacity."),
    EVENT_LOOP(
            Reason.EVENT_LOOP,
            "is full, and an event loop may neither run a task nor wait for room",
            "Raise @max-size or @queue-capacity, or call from a worker thread."),
    DISCARDED(
            Reason.DISCARDED,
            "was full and discarded the task",
            "Raise @max-size or @queue-capacity, or change @rejection-policy."),
    EXPIRED(Reason.EXPIRED, "had no thread for the task in time", "Raise @max-size or @queue-timeout."),
    CLOSED(
            Reason.SHUTDOWN,
            "is shutting down",
            "Until @shutdown.timeout it takes work from its own tasks only. Pause producers on PoolDraining."),
    ABANDONED(
            Reason.SHUTDOWN,
            "stopped before the task was finished",
            "Raise @shutdown.timeout, or save such tasks on PoolStopped.");

    private final Reason reason;
    private final String problem;
    private final List<String> remedy;

    Refusal(Reason reason, String problem, String remedy) {
        this.reason = reason;
        this.problem = problem;
        this.remedy = List.of(remedy.split("@", -1));
    }

    TaskRejectedException exception(String pool, Snapshot figures) {
        String fix = String.join(EngineSettings.keyPrefix(pool), remedy);
        return new TaskRejectedException(pool, reason, "Pool " + pool + " " + problem + " (" + figures + "). " + fix);
    }
}
