package dev.pooled;

import java.util.concurrent.RejectedExecutionException;

/** A pool did not run a task, or gave it up at shutdown. The message gives the cause and the key to change. */
public class TaskRejectedException extends RejectedExecutionException {

    private static final long serialVersionUID = 1L;

    /** Why the task did not run. */
    public enum Reason {
        /** All threads were busy and the queue was full, or the pool was at another of its limits. */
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
    private final boolean started;

    /** Creates a rejection, for instance to test how an application handles one. */
    public TaskRejectedException(String pool, Reason reason, String message) {
        this(pool, reason, message, false);
    }

    /** Creates a rejection that says whether the task had begun. */
    public TaskRejectedException(String pool, Reason reason, String message, boolean started) {
        super(message);
        this.started = started;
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

    /** Whether the task had begun, and so may have had effects. If not, it is safe to submit the same work again. */
    public boolean started() {
        return started;
    }
}
