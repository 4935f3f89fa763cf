package dev.pooled.runtime.durable.sql;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one pool asks for. Tasks are claimed by priority. Within a priority the methods take turns, each with its oldest task.
 *
 * @param window how many of each method's tasks are considered. Those past the limit stand in for any that are locked
 * @param isNarrow whether a claim of all methods follows if this one falls short, so that it need not tell of other tasks
 */
public record ClaimRequest(List<Source> methods, int limit, int window, boolean isNarrow) {

    /**
     * A method whose tasks are wanted.
     *
     * @param priority 0 is the highest
     * @param turn the lowest goes first. Methods that share one count as one method
     * @param from tasks that were due before this are passed over
     */
    public record Source(
            String id, int priority, int turn, @Nullable Instant from) {

        long fromMicros() {
            return from == null || !from.isAfter(Instant.EPOCH) ? Long.MIN_VALUE : Micros.of(from);
        }
    }

    ClaimRequest wider(int claimed) {
        return new ClaimRequest(methods, limit - claimed, Math.multiplyExact(window, 4), isNarrow);
    }
}
