package dev.pooled.runtime.base;

/** What an engine needs from its surroundings. Tests supply one with a clock of their own. */
public interface Host {

    /** A monotonic clock, in nanoseconds. It is never negative. */
    long now();

    /** The action must call no application code. If it throws, it is run again shortly. */
    Alarm newAlarm(Runnable action);

    /** Logs a fault that has no caller to be thrown to. Never throws. */
    void report(String message, Throwable failure);

    /** False on an event loop. */
    boolean mayBlock();
}
