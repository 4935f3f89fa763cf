package dev.pooled;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The stored calls of {@linkplain Pooled#durable durable} methods, of all replicas. Inject it. Its methods block on the
 * database. {@link #query} and {@link #cancel} join the caller's transaction, and those that take a pool do not.
 */
public interface DurableTasks {

    /** All stored tasks, to be narrowed down. */
    TaskQuery query();

    /**
     * Deletes the calls that a call of this method with this key would be a {@linkplain Duplicates duplicate} of, unless they are
     * running. So it reaches only the current tenant's.
     *
     * @param method its {@linkplain Pooled#id id}
     * @param key null for a method that has no {@link PoolKey}
     * @return whether there was one
     * @throws IllegalArgumentException if neither this build nor the table knows the method
     */
    boolean cancel(String method, @Nullable Object key);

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
