package dev.pooled.runtime.durable.sql;

/** What a task's own transaction does to its row. Each keeps other replicas from the row until the transaction ends. */
public enum Take {
    LOCK,
    DELETE,
    /** Marks it as done. It keeps its key until it is deleted. */
    MARK
}
