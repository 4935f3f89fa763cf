package dev.pooled.runtime.engine;

/** The state of a submitter's transaction, whose locks a task could end up waiting for. */
public enum CallersTransaction {
    NONE,
    ACTIVE,
    ROLLBACK_ONLY
}
