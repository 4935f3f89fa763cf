package dev.pooled;

/**
 * What becomes of duplicate calls of a {@linkplain Pooled#durable durable} method: those with equal keys, for which the
 * {@link TaskContextCarrier}s have captured the same values. A call that has begun neither displaces another nor is displaced.
 */
public enum Duplicates {
    /** Every call runs. */
    KEEP_ALL,
    /** Of the duplicates that wait, only the first runs. Duplicates never run at the same time. */
    KEEP_FIRST,
    /** Of the duplicates that wait, only the last runs, with its own arguments and time. Duplicates never run at the same time. */
    KEEP_LAST
}
