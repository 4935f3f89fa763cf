package dev.pooled.runtime.base;

/** The fixed limits of every pool. The manual's page on overload states them. */
public final class Bounds {

    /** Calls that wait for their transaction to commit, or for room after that. */
    public static final int HELD_TASKS = 100_000;

    /** Tasks that wait for room past the queue's capacity. */
    public static final int DEFERRED_TASKS = 10_000;

    /** Of those, how many a caller may fill that a returned stage might be waiting for. The rest is for sure follow-up work. */
    public static final int DEFERRED_ON_GUESS = 1_000;

    /** Ended tasks whose callbacks wait for a callback thread. */
    public static final int WAITING_DELIVERIES = 10_000;

    /** Threads that run the callbacks of tasks which expired, timed out or were dropped. */
    public static final int CALLBACK_THREADS = 128;

    /** Workers that have been replaced because they are busy with callbacks. Never more than {@code max-size} either. */
    public static final int REPLACED_WORKERS = 128;

    // How many of each may be on one thread's stack.
    public static final int NESTED_BODIES = 128;
    public static final int NESTED_STAGES = 64;
    public static final int NESTED_DELIVERIES = 32;

    private Bounds() {}
}
