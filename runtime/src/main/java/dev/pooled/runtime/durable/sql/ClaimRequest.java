package dev.pooled.runtime.durable.sql;

import java.util.List;

/**
 * What one pool asks for. Tasks are claimed by priority. Within a priority the methods take turns, each with its oldest task.
 *
 * @param window how many of each method's tasks are considered. Those past the limit stand in for any that are locked
 */
public record ClaimRequest(String replica, List<Source> methods, int limit, int window) {

    /**
     * A method whose tasks are wanted.
     *
     * @param priority 0 is the highest
     * @param turn the lowest goes first. Methods that share one count as one method
     */
    public record Source(String id, int priority, int turn) {}

    ClaimRequest wider(int claimed) {
        return new ClaimRequest(replica, methods, limit - claimed, Math.multiplyExact(window, 4));
    }
}
