package dev.pooled.runtime.scheduler;

/** What became of a task that was offered. */
public enum Verdict {
    /** The pool has it, or it has been cancelled. */
    ACCEPTED,
    /** The pool has ended it, and the submitter has to deliver that outcome. */
    REFUSED,
    /** It does not fit, and is still the submitter's. */
    FULL,
    /** It has started on the submitter's thread, which has to run it. */
    RUN_HERE,
    /** It is blocked or deferred, and its submitter has to wait until it finds room. */
    WAIT,
    /** It has been deferred, and the policy is to hold its submitter back once that is free of its transaction or its deep stack. */
    HOLD_BACK_LATER
}
