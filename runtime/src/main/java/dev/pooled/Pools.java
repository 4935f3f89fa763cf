package dev.pooled;

import java.time.Duration;
import java.util.Collection;

/** The bean that gives access to all of the application's pools. */
public interface Pools {

    /**
     * Finds a pool by name.
     *
     * @throws IllegalArgumentException if there is no such pool
     */
    Pool get(String name);

    /** Every pool, ordered by name. */
    Collection<Pool> all();

    /**
     * Waits until all pools are idle at once, so that work passed from one pool to another has finished too.
     *
     * @return false if the time ran out, or if the thread was interrupted, in which case it stays interrupted
     */
    boolean awaitIdle(Duration timeout);
}
