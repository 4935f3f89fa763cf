package dev.pooled;

import java.util.concurrent.RejectedExecutionException;

/** A pool did not run a task, or gave it up at shutdown. The message gives the pool's figures and the key to change. */
public class TaskRejectedException extends RejectedExecutionException {

    private static final long serialVersionUID = 1L;

    /** Why the task did not run. */
    public enum Reason {
        /** All threads were busy and the queue was full, or no thread could be started. */
        SATURATED,
        /** The pool was full, and its policy would have blocked an event loop. */
        EVENT_LOOP,
        /** A discarding policy dropped the task. */
        DISCARDED,
        /** The task waited longer than {@code queue-timeout}. */
        EXPIRED,
        /** The application is stopping. */
        SHUTDOWN
    }

    private final String pool;
    private final Reason reason;

    /** Creates a rejection, for instance to test how an application handles one. */
    public TaskRejectedException(String pool, Reason reason, String message) {
        super(message);
        this.pool = pool;
        this.reason = reason;
        if (reason != Reason.DISCARDED && reason != Reason.EXPIRED) {
            super.fillInStackTrace();
        }
    }

    /** Does nothing. The constructor fills the trace in, except for a dropped task, where it would be someone else's. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }

    /** The name of the pool. */
    public String pool() {
        return pool;
    }

    /** Why the task did not run. */
    public Reason reason() {
        return reason;
    }
}
