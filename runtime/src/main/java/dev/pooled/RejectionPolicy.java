package dev.pooled;

/** What becomes of a task when all of a pool's threads are busy and its queue is full. */
public enum RejectionPolicy {
    /** Run it on the submitting thread, which slows the submitter down. On an event loop, reject it. */
    CALLER_RUNS,
    /** Reject it. */
    ABORT,
    /** Drop it and fail its future. A bare {@code execute} throws instead. */
    DISCARD,
    /** Drop the task that has been queued longest and fail its future. With none to drop, as {@link #DISCARD}. */
    DISCARD_OLDEST,
    /** Make the submitter wait for room. On an event loop, reject it. */
    BLOCK,
    /** Ask the pool's {@link RejectionHandler}. */
    CUSTOM
}
