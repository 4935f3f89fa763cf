package dev.pooled.runtime.report;

import dev.pooled.StoredTask;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One pool's stored tasks in figures, which are the same on all replicas.
 *
 * @param due those that are due and not running
 * @param lagSeconds how long the oldest of those has been waiting for a replica, and not for its key
 */
public record StoredCounts(List<OfMethod> methods, long due, double lagSeconds) {

    public static final StoredCounts NONE = new StoredCounts(List.of(), 0, 0);

    /**
     * The tasks of one method.
     *
     * @param name the one that all listings give it, or its id if this build lacks it
     */
    public record OfMethod(String id, String name, Map<StoredTask.State, Long> counts) {
        OfMethod plus(OfMethod other) {
            Map<StoredTask.State, Long> sums = new HashMap<>(counts);
            other.counts.forEach((state, count) -> sums.merge(state, count, Long::sum));
            return new OfMethod(id, name, sums);
        }
    }

    public long count(StoredTask.State state) {
        return methods.stream()
                .mapToLong(method -> method.counts().getOrDefault(state, 0L))
                .sum();
    }

    public StoredCounts plus(StoredCounts other) {
        Map<String, OfMethod> byId = new TreeMap<>();
        Stream.concat(methods.stream(), other.methods.stream())
                .forEach(method -> byId.merge(method.id(), method, OfMethod::plus));
        return new StoredCounts(List.copyOf(byId.values()), due + other.due, Math.max(lagSeconds, other.lagSeconds));
    }

    /** For a line of the log. */
    public String describeDue() {
        return due + " stored tasks due" + (lagSeconds < 1 ? "" : ", the oldest for " + (long) lagSeconds + " s");
    }
}
