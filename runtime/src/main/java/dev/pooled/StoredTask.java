package dev.pooled;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A call of a {@linkplain Pooled#durable durable} method, as the database had it when it was read. */
public interface StoredTask {

    /** Where a stored task is. One that has succeeded is deleted. */
    enum State {
        /** It waits for its time, its key or a thread. */
        WAITING,
        /** A replica has claimed it. */
        RUNNING,
        /** It gets no more attempts, and stays until it is retried or deleted. */
        FAILED
    }

    /** What {@link DurableTasks} knows it by. */
    String id();

    /** The {@linkplain Pooled#id id} of its method. */
    String method();

    /** The pool that its method has in this build, or else the one that it was stored for. */
    String pool();

    /** A JSON object, by the names of the parameters. */
    String arguments();

    /** Its caller's MDC. */
    Map<String, String> mdc();

    /** Where it is. */
    State state();

    /** How many attempts have failed. */
    int attempts();

    /** When it may run or, if it is {@link State#FAILED}, when it failed. */
    Instant due();

    /** The last failure with its root cause and where that was thrown, or null if there has been none. */
    @Nullable
    String lastError();
}
