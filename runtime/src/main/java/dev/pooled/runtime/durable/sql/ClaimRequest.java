package dev.pooled.runtime.durable.sql;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What one pool asks for. Tasks are claimed by priority. Within a priority the methods take turns, each with its oldest task.
 *
 * @param window how many of each method's tasks are considered. Those past the limit stand in for any that are locked.
 *     A method that fills it may have more, so no lower priority is claimed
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

    /** The method that was first in turn at the lowest priority that has been served, if none of that turn's tasks was claimed. */
    public Optional<String> passedOver(ClaimResult result) {
        Set<String> claimed =
                result.claims().stream().map(claim -> claim.task().method()).collect(Collectors.toSet());
        List<Source> served =
                methods.stream().filter(method -> claimed.contains(method.id())).toList();
        int lowest = served.stream().mapToInt(Source::priority).max().orElse(-1);
        return methods.stream()
                .filter(method ->
                        method.priority() == lowest && result.methodsDue().contains(method.id()))
                .min(Comparator.comparingInt(Source::turn))
                .filter(first -> served.stream().noneMatch(method -> method.turn() == first.turn()))
                .map(Source::id);
    }
}
