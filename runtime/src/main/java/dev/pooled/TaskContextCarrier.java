package dev.pooled;

import java.util.Map;

/**
 * A bean that carries some of the caller's request-scoped state, such as a tenant, to its tasks and their stages.
 *
 * <p>If either method throws, the task fails.
 */
public interface TaskContextCarrier {

    /** Reads the state on the calling thread, which may be an event loop. It is skipped if the caller has no request scope. */
    Map<String, String> capture();

    /**
     * Writes the state to the task's own request scope, before any interceptor runs. It is skipped if nothing was
     * captured.
     *
     * @param captured a copy of what this carrier's {@link #capture} returned
     */
    void restore(Map<String, String> captured);

    /**
     * Whether durable calls for which this has captured different values are never {@linkplain Duplicates duplicates}, as those
     * of two tenants are not. Return false for state that differs from call to call, such as a request's id.
     */
    default boolean separatesCalls() {
        return true;
    }
}
