package dev.pooled.runtime.base;

/** Whether a thread has a transaction, and whether that can still commit. */
public enum TransactionState {
    NONE,
    ACTIVE,
    ROLLBACK_ONLY,

    /** One has been suspended for the code that it is running, and keeps its locks. */
    SUSPENDED
}
