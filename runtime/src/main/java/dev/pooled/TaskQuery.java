package dev.pooled;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of the stored tasks, of all replicas and tenants. A query is immutable: each narrowing returns a new one. The methods
 * that end it block on the database, join the caller's transaction, and throw {@link IllegalArgumentException} for a pool or a
 * method that neither this build nor the table knows.
 */
public interface TaskQuery {

    /** Only the tasks of this pool. */
    TaskQuery pool(String pool);

    /** Only the tasks of the method with this {@linkplain Pooled#id id}. */
    TaskQuery method(String id);

    /**
     * Only the tasks with this {@link PoolKey}. Null is a key like any other, and does not match tasks that have none.
     *
     * @throws IllegalArgumentException unless it is a string, a number, a UUID, an enum or a record of these
     */
    TaskQuery key(@Nullable Object key);

    /** Only the tasks in this state. */
    TaskQuery state(StoredTask.State state);

    /** How many there are. */
    long count();

    /** Up to {@code limit} of them, those that are due first. */
    List<StoredTask> list(int limit);

    /** Makes those that are not running due now, with no failed attempts, and returns how many. */
    long retry();

    /** Deletes those that are not running, and returns how many. */
    long delete();
}
