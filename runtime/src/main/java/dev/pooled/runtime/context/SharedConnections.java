package dev.pooled.runtime.context;

/** The database connections of a transaction that other threads may still be using. */
public interface SharedConnections {

    /** Has those of the current transaction closed when it has ended, and not used again. Returns whether it has any. */
    boolean retire();
}
