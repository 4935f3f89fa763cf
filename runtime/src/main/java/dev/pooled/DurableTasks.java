package dev.pooled;

import java.util.List;
import java.util.Optional;

/**
 * The stored calls of {@linkplain Pooled#durable durable} methods, of all replicas. Inject it. Each method blocks on the
 * database, and takes no part in the caller's transaction.
 */
public interface DurableTasks {

    /** How many of a pool's tasks are in a state. */
    long count(String pool, StoredTask.State state);

    /** Up to {@code limit} of a pool's tasks in a state, those that are due first. */
    List<StoredTask> list(String pool, StoredTask.State state, int limit);

    /** Makes a task due now, with no failed attempts. Returns false if it is running or gone. */
    boolean retry(String pool, String id);

    /** Deletes a task. Returns false if it is running or gone. */
    boolean delete(String pool, String id);

    /**
     * The task whose body this thread is running, or empty outside a durable method. Its {@linkplain StoredTask#id id} is the
     * same in every attempt, so it can serve as an idempotency key. This does not block.
     */
    Optional<StoredTask> current();
}
