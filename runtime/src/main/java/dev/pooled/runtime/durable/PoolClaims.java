package dev.pooled.runtime.durable;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.runtime.engine.Engine;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Which of one pool's durable methods may have calls that are due, and in which order they are asked for. */
final class PoolClaims {

    /** Beyond these, a time that this replica knows of is found by polling, as those of other replicas are. */
    private static final int REMEMBERED_TIMES = 1_000;

    final Engine engine;

    /** The claims that have been made and not yet ended in the table. */
    final AtomicInteger held = new AtomicInteger();

    /** By priority. One that has had its turn goes behind its equals. Used by the claiming thread alone. */
    private final List<DurableMethod> methods;

    @GuardedBy("this")
    private final Set<DurableMethod> due = new HashSet<>();

    @GuardedBy("this")
    private final NavigableSet<Instant> laterTimes = new TreeSet<>();

    /** Lets {@code awaitIdle} wait for a call that has been stored here and not claimed yet. */
    @GuardedBy("this")
    private @Nullable Runnable busy;

    private volatile boolean closed;

    PoolClaims(List<DurableMethod> methods) {
        this.methods = new ArrayList<>(methods);
        this.engine = methods.get(0).dispatcher().engine();
    }

    synchronized void expectNow(DurableMethod method) {
        due.add(method);
        if (busy == null && !closed) {
            busy = engine.keepBusy();
        }
    }

    synchronized void expectAt(Instant time) {
        laterTimes.add(time);
        if (laterTimes.size() > REMEMBERED_TIMES) {
            laterTimes.pollLast();
        }
    }

    synchronized Optional<Instant> nextTime() {
        return Optional.ofNullable(laterTimes.ceiling(Instant.MIN));
    }

    /** Claims as many calls as the pool can start. Returns whether more may be due. */
    boolean claim(Instant now, boolean polls, Claims claims, BiConsumer<DurableMethod, Claim> start) {
        noteTime(now, polls);
        methods.sort(Comparator.comparing(method -> method.entry.priority()));
        // A crash repeats the tasks whose ends are unwritten too, so those still count against max-size.
        int room = closed
                ? 0
                : Math.min(engine.roomForStored(), engine.snapshot().limits().maxSize() - held.get());
        for (DurableMethod method : List.copyOf(methods)) {
            if (room > 0 && takeTurn(method)) {
                List<Claim> claimed = claims.take(method.id(), room);
                claimed.forEach(claim -> start.accept(method, claim));
                room -= claimed.size();
                if (room == 0) {
                    markDue(method);
                    methods.remove(method);
                    methods.add(method);
                }
            }
        }
        boolean paused = engine.isPaused();
        synchronized (this) {
            if (due.isEmpty() || paused) {
                letIdle();
            }
            return !due.isEmpty() && !closed;
        }
    }

    private synchronized void noteTime(Instant now, boolean polls) {
        Set<Instant> passed = laterTimes.headSet(now, true);
        if (polls || !passed.isEmpty()) {
            due.addAll(methods);
            passed.clear();
        }
    }

    /** Another replica may have stored a call of a higher priority, so that is asked for before any of a lower one. */
    private synchronized boolean takeTurn(DurableMethod method) {
        return due.remove(method)
                || due.stream().anyMatch(other -> other.entry.priority().compareTo(method.entry.priority()) > 0);
    }

    private synchronized void markDue(DurableMethod method) {
        due.add(method);
    }

    synchronized void letIdle() {
        if (busy != null) {
            busy.run();
            busy = null;
        }
    }

    /** Claims nothing more. */
    void close() {
        closed = true;
        letIdle();
    }

    boolean isClosed() {
        return closed;
    }
}
