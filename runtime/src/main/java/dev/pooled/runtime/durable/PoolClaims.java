package dev.pooled.runtime.durable;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.runtime.engine.Engine;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One pool's claims, and which of its durable methods may have more calls that are due. */
final class PoolClaims {

    /** Beyond these, a time that this replica knows of is found by polling, as those of other replicas are. */
    private static final int REMEMBERED_TIMES = 1_000;

    private final Engine engine;

    /** The claims whose ends have not been written, each with what lets the pool count as idle again. */
    private final Map<ClaimedTask, Runnable> held = new ConcurrentHashMap<>();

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
    boolean claim(Instant now, boolean polls, Claims claims, Consumer<ClaimedTask> whenOver) {
        if (!anyDue(now, polls) || closed) {
            return false;
        }
        methods.sort(Comparator.comparing(method -> method.entry.priority()));
        int room = engine.roomForStored(held.size());
        for (DurableMethod method : List.copyOf(methods)) {
            if (room > 0 && takeTurn(method)) {
                List<Claim> claimed = claims.take(method.id(), room);
                claimed.forEach(claim -> begin(new ClaimedTask(claim, method, whenOver)));
                room -= claimed.size();
                if (room == 0) {
                    markDue(method);
                    methods.remove(method);
                    methods.add(method);
                }
            }
        }
        synchronized (this) {
            if (due.isEmpty() || engine.isPaused()) {
                letIdle();
            }
            return !due.isEmpty();
        }
    }

    private void begin(ClaimedTask task) {
        held.put(task, engine.keepBusy());
        if (closed) {
            task.withdraw();
        }
        task.start();
    }

    Set<ClaimedTask> held() {
        return held.keySet();
    }

    void forget(ClaimedTask task) {
        requireNonNull(held.remove(task)).run();
    }

    private synchronized boolean anyDue(Instant now, boolean polls) {
        Set<Instant> passed = laterTimes.headSet(now, true);
        if (polls || !passed.isEmpty()) {
            due.addAll(methods);
            passed.clear();
        }
        return !due.isEmpty();
    }

    /** Another replica may have stored a call of a higher priority, so that is asked for before any of a lower one. */
    private synchronized boolean takeTurn(DurableMethod method) {
        return due.remove(method)
                || due.stream().anyMatch(other -> other.entry.priority().compareTo(method.entry.priority()) > 0);
    }

    private synchronized void markDue(DurableMethod method) {
        due.add(method);
    }

    private synchronized void letIdle() {
        if (busy != null) {
            busy.run();
            busy = null;
        }
    }

    /** Claims nothing more, and gives back what has not started. */
    void close() {
        closed = true;
        letIdle();
        held().forEach(ClaimedTask::withdraw);
    }
}
