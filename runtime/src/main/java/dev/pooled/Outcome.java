package dev.pooled;

/** How a task ended. Every submission ends in exactly one of these. */
public enum Outcome {
    /** It returned, and any stage that it returned completed normally. */
    SUCCEEDED,
    /** It threw, or a stage that it returned failed. */
    FAILED,
    /** Its future or subscription was cancelled, its caller was interrupted while it waited for room, or the transaction that it waited for rolled back. */
    CANCELLED,
    /** The pool refused it. */
    REJECTED,
    /** A discarding policy dropped it. */
    DISCARDED,
    /** It was still queued after {@code queue-timeout}. */
    EXPIRED,
    /** It was still unfinished {@code run-timeout} after it started. */
    TIMED_OUT,
    /** It was still unfinished when the pool stopped. */
    ABANDONED
}
