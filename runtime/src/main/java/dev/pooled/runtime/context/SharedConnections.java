package dev.pooled.runtime.context;

/** The database connections of a transaction that other threads may still be using. */
public interface SharedConnections {

    /** Whether the current transaction has any. */
    boolean anyInUse();

    /** Whether a failed statement has ended one's transaction in its database, whose commit would still report success. */
    boolean anyAborted();

    /** Has those of the current transaction closed when it has ended, and not used again. */
    void retire();
}
