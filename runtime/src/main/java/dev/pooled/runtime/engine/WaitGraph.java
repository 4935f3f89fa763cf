package dev.pooled.runtime.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.runtime.scheduler.Waiter;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which pools are waiting for which. A thread that works for one pool and waits for room in another holds the first one up,
 * so a cycle of such waits might never end. This finds the cycles, so that a wait for room can be left out.
 */
public final class WaitGraph {

    /** One thread's wait, which lasts until it is closed. */
    public final class Wait implements AutoCloseable {
        private final List<Edge> edges;
        private final @Nullable Waiter waiter;

        private Wait(List<Edge> edges, @Nullable Waiter waiter) {
            this.edges = edges;
            this.waiter = waiter;
        }

        @Override
        public void close() {
            remove(this);
        }
    }

    private record Edge(String from, String to, boolean forRoom) {}

    /** How many pools have a task whose returned stage is unfinished. That may be waiting for any thread. */
    final AtomicInteger poolsWithPendingStages = new AtomicInteger();

    @GuardedBy("this")
    private final Map<Edge, Set<Wait>> waits = new HashMap<>();

    /**
     * Notes a wait for room, or returns null if that would close a cycle.
     *
     * @param heldUp the pools that cannot go on without the thread
     * @param waiter is excused if a wait for a result closes a cycle later. With null, only waits for room count
     */
    synchronized @Nullable Wait forRoom(Set<String> heldUp, String pool, @Nullable Waiter waiter) {
        return heldUp.isEmpty() || Collections.disjoint(awaitedBy(pool, waiter != null), heldUp)
                ? add(heldUp, pool, true, waiter)
                : null;
    }

    /** Notes a wait for a result. That cannot be left out, so the waits for room on any cycle that it closes are ended. */
    synchronized Wait forResult(Set<String> heldUp, String pool) {
        Wait added = add(heldUp, pool, false, null);
        waits.forEach((edge, onEdge) -> {
            if (edge.forRoom() && awaitedBy(edge.to(), true).contains(edge.from())) {
                onEdge.stream().flatMap(wait -> Stream.ofNullable(wait.waiter)).forEach(Waiter::excuse);
            }
        });
        return added;
    }

    /** The pool itself, and those that it waits for, directly or not. */
    @GuardedBy("this")
    private Set<String> awaitedBy(String pool, boolean alsoForResults) {
        Set<String> found = new HashSet<>(Set.of(pool));
        int before;
        do {
            before = found.size();
            for (Edge edge : waits.keySet()) {
                if ((edge.forRoom() || alsoForResults) && found.contains(edge.from())) {
                    found.add(edge.to());
                }
            }
        } while (found.size() > before);
        return found;
    }

    @GuardedBy("this")
    private Wait add(Set<String> heldUp, String pool, boolean forRoom, @Nullable Waiter waiter) {
        Wait wait = new Wait(
                heldUp.stream().map(from -> new Edge(from, pool, forRoom)).toList(), waiter);
        for (Edge edge : wait.edges) {
            waits.computeIfAbsent(edge, first -> new HashSet<>()).add(wait);
        }
        return wait;
    }

    private synchronized void remove(Wait wait) {
        for (Edge edge : wait.edges) {
            waits.computeIfPresent(edge, (same, onEdge) -> onEdge.remove(wait) && onEdge.isEmpty() ? null : onEdge);
        }
    }
}
