package dev.pooled.runtime.engine;

import java.util.concurrent.Future;

/** What an engine needs from its surroundings. Tests supply one with a clock of their own. */
public interface Host {

    /** A monotonic clock, in nanoseconds. */
    long now();

    /** Runs a short action, which calls no application code, after a delay. */
    Future<?> schedule(Runnable action, long delayNanos);

    /** Runs application code on another thread, where it holds up nothing else however long it takes. */
    void handOff(Runnable action);

    /** Logs a fault that has no caller to be thrown to. */
    void report(String message, Throwable failure);

    /** False on an event loop. */
    boolean mayBlock();

    /** Whether this thread, though no pool put it to work, runs on behalf of an unfinished task. */
    boolean continuesTask();
}
