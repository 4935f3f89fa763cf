package dev.pooled.runtime.engine;

/** What came of {@link Engine#help}. */
public enum Help {
    /** The worker has run something. */
    GIVEN,
    /** There is nothing to run now, but there may be later. */
    LATER,
    NOT_NEEDED
}
