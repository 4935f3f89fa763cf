package dev.pooled.runtime.durable.claim;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.runtime.durable.sql.Claim;
import dev.pooled.runtime.durable.sql.ClaimRequest;
import dev.pooled.runtime.durable.sql.ClaimResult;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a pool's next claim looks. A <em>full</em> claim reads each method's rows from the oldest on. That is slow if there
 * are many methods, or if an old snapshot keeps the rows of finished tasks. So while claims follow one another without a break, most
 * are <em>narrow</em>: they read only the methods that are next in turn and had tasks, from where the last claim left off.
 *
 * <p>Used by the claiming thread alone, except for {@link #expect}.
 */
final class ClaimScope {

    /** After a longer break, what other replicas have stored meanwhile must not be passed over. */
    private static final long BREAK_NANOS = MILLISECONDS.toNanos(5);

    /** Full claims may take one part in so many of the time. */
    private static final int TIME_PER_FULL_CLAIM = 20;

    private static final long LONGEST_NARROW_NANOS = SECONDS.toNanos(1);

    private final Map<String, DurableMethod> methods;
    private final LongSupplier clock;

    /** The groups of methods in the order of their turns. */
    private final Set<String> turns = new LinkedHashSet<>();

    /** The methods that may have due tasks. */
    private final Set<String> promising = ConcurrentHashMap.newKeySet();

    /** For a method with no key, the due time that its claims have reached. */
    private final Map<String, Instant> reached = new HashMap<>();

    /** A method whose turn it was at the last claim, and that got nothing. Locked rows may be hiding its others. */
    private @Nullable DurableMethod passedOver;

    private long busyUntil;
    private long narrowUntil;
    private long beganAt;

    ClaimScope(Map<String, DurableMethod> methods, LongSupplier clock) {
        this.methods = methods;
        this.clock = clock;
        methods.values().forEach(method -> turns.add(groupOf(method)));
    }

    /** Each method has a turn of its own, except that keyed ones share one, in which their keys take turns. */
    private static String groupOf(DurableMethod method) {
        return method.hasKey() ? "" : method.id();
    }

    /** Says that this replica has made a task of a method due. */
    void expect(String method) {
        if (methods.containsKey(method)) {
            promising.add(method);
        }
    }

    /** Whether the last claim has got all that it asked for, a moment ago. */
    boolean isBusy() {
        return clock.getAsLong() < busyUntil;
    }

    /** Begins a claim. It is null if there is nowhere to look. */
    @Nullable
    ClaimRequest begin(int limit, boolean withKeyed) {
        beganAt = clock.getAsLong();
        List<DurableMethod> allowed = methods.values().stream()
                .filter(method -> withKeyed || !method.waitsInLine())
                .toList();
        DurableMethod owed = passedOver;
        boolean goesOn = owed == null && isBusy() && beganAt < narrowUntil;
        List<DurableMethod> next = goesOn ? nextInTurn(allowed, limit) : makeUpFor(owed, allowed);
        boolean isNarrow = !next.isEmpty();
        if (!goesOn || !isNarrow) {
            reached.clear();
        }
        List<ClaimRequest.Source> sources = sourcesOf(isNarrow ? next : allowed);
        // One that is announced from now on stays, whatever the claim finds.
        sources.forEach(source -> promising.remove(source.id()));
        int groups = isNarrow
                ? (int) next.stream().map(ClaimScope::groupOf).distinct().count()
                : 1;
        return sources.isEmpty() ? null : new ClaimRequest(sources, limit, Math.max(2 * limit / groups, 2), isNarrow);
    }

    /** Those of the highest priority that may have tasks, from as many groups as there are tasks to claim. */
    private List<DurableMethod> nextInTurn(List<DurableMethod> allowed, int limit) {
        Map<String, List<DurableMethod>> groups = allowed.stream()
                .filter(method -> promising.contains(method.id()))
                .collect(Collectors.groupingBy(
                        method -> method.entry().priority(), TreeMap::new, Collectors.groupingBy(ClaimScope::groupOf)))
                .values()
                .stream()
                .findFirst()
                .orElse(Map.of());
        return turns.stream()
                .filter(groups::containsKey)
                .limit(limit)
                .flatMap(group -> requireNonNull(groups.get(group)).stream())
                .toList();
    }

    /** Gives a method that was passed over a claim of its own, behind the higher priorities. That uses up its turn. */
    private List<DurableMethod> makeUpFor(@Nullable DurableMethod owed, List<DurableMethod> allowed) {
        passedOver = null;
        if (owed == null) {
            return List.of();
        }
        moveToBack(owed);
        return allowed.stream()
                .filter(method -> groupOf(method).equals(groupOf(owed))
                        || method.entry().priority().compareTo(owed.entry().priority()) < 0)
                .toList();
    }

    private void moveToBack(DurableMethod method) {
        turns.remove(groupOf(method));
        turns.add(groupOf(method));
    }

    private List<ClaimRequest.Source> sourcesOf(List<DurableMethod> wanted) {
        Map<String, Integer> positions = new HashMap<>();
        turns.forEach(group -> positions.put(group, positions.size()));
        return wanted.stream()
                .map(method -> new ClaimRequest.Source(
                        method.id(),
                        method.entry().priority().ordinal(),
                        requireNonNull(positions.get(groupOf(method))),
                        reached.get(method.id())))
                .toList();
    }

    /** Ends the claim, and returns whether it may have left due tasks. The methods that it has served go to the back. */
    boolean end(ClaimRequest request, ClaimResult result) {
        long now = clock.getAsLong();
        boolean gotAll = result.claims().size() == request.limit();
        busyUntil = gotAll ? now + BREAK_NANOS : 0;
        if (!request.isNarrow()) {
            narrowUntil = now + Math.min(TIME_PER_FULL_CLAIM * (now - beganAt), LONGEST_NARROW_NANOS);
        }
        promising.addAll(result.methodsDue());
        passedOver = gotAll ? request.passedOver(result).map(methods::get).orElse(null) : null;
        for (Claim claim : result.claims()) {
            DurableMethod method = requireNonNull(methods.get(claim.task().method()));
            moveToBack(method);
            if (!method.waitsInLine() && claim.wakeUp() == null) {
                reached.merge(method.id(), claim.task().due(), BinaryOperator.maxBy(Comparator.naturalOrder()));
            }
        }
        return gotAll || request.isNarrow();
    }
}
