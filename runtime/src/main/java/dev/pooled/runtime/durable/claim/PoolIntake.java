package dev.pooled.runtime.durable.claim;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.runtime.durable.sql.Claim;
import dev.pooled.runtime.durable.sql.ClaimRequest;
import dev.pooled.runtime.engine.Alarm;
import dev.pooled.runtime.engine.Engine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One pool's side of the claims: whether tasks may be due for it, how many it has room for, and which it holds. */
final class PoolIntake {

    private final Engine engine;
    private final IntSupplier connectionShare;

    /** The attempts whose ends have not been written, each with what lets the pool count as idle again. */
    private final Map<StoredAttempt, Runnable> held = new ConcurrentHashMap<>();

    /** The attempts that are over, and that the claiming thread has yet to look at. */
    private final Queue<StoredAttempt> over = new ConcurrentLinkedQueue<>();

    /** In the order of their turns. Used by the claiming thread alone. */
    private final Map<String, DurableMethod> methods = new LinkedHashMap<>();

    @GuardedBy("this")
    private boolean anyDue;

    /** Lets {@code awaitIdle} wait for a call that has been stored here and not claimed yet. */
    @GuardedBy("this")
    private @Nullable Runnable busy;

    private volatile boolean closed;

    /** When the next task is due that was not at the last claim. Used by the claiming thread alone. */
    long nextDue = Alarm.NEVER;

    /** The share is how many tasks the data source's connections allow at once. */
    PoolIntake(List<DurableMethod> methods, IntSupplier connectionShare) {
        methods.forEach(method -> this.methods.put(method.id(), method));
        this.engine = methods.get(0).dispatcher().engine();
        this.connectionShare = connectionShare;
    }

    /** Says that this replica has stored a call, or has put one back. */
    synchronized void expect() {
        anyDue = true;
        if (busy == null && !closed) {
            busy = engine.keepBusy();
        }
    }

    /** Says that tasks may be due, without making {@code awaitIdle} wait. */
    synchronized void poll() {
        anyDue = true;
    }

    synchronized boolean mayHaveDueTasks() {
        return anyDue && !closed;
    }

    /**
     * How many tasks to claim now. If that is any, the caller has to claim them or call {@link #poll}.
     *
     * @param leaving how many of the attempts that it holds are not to count
     */
    int takeRoom(int leaving) {
        if (!mayHaveDueTasks()) {
            return 0;
        }
        int claimed = held.size() - leaving;
        int room = Math.min(engine.roomForStored(claimed), connectionShare.getAsInt() - claimed);
        synchronized (this) {
            anyDue = room <= 0;
        }
        return Math.max(room, 0);
    }

    List<ClaimRequest.Source> sources() {
        return methods.values().stream()
                .map(method -> new ClaimRequest.Source(
                        method.id(), method.entry().priority().ordinal()))
                .toList();
    }

    /** Starts the tasks in the order of the claim's choice. Their methods go behind those that have had no turn. */
    void start(List<Claim> claims, StoredAttempt.Services services, Runnable whenOver) {
        List<StoredAttempt> attempts = new ArrayList<>();
        for (Claim claim : claims) {
            DurableMethod method = requireNonNull(methods.remove(claim.task().method()));
            methods.put(method.id(), method);
            attempts.add(new StoredAttempt(claim, method, services, attempt -> {
                over.add(attempt);
                whenOver.run();
            }));
        }
        attempts.sort(Comparator.comparing(
                        (StoredAttempt attempt) -> attempt.method.entry().priority())
                .thenComparing(attempt -> attempt.claim.task().due()));
        attempts.forEach(this::start);
    }

    private void start(StoredAttempt attempt) {
        held.put(attempt, engine.keepBusy());
        if (closed) {
            attempt.withdraw();
        }
        attempt.start();
    }

    List<StoredAttempt> takeThoseOver() {
        List<StoredAttempt> attempts = new ArrayList<>();
        for (StoredAttempt attempt = over.poll(); attempt != null; attempt = over.poll()) {
            attempts.add(attempt);
        }
        return attempts;
    }

    Set<StoredAttempt> held() {
        return held.keySet();
    }

    void forget(StoredAttempt attempt) {
        requireNonNull(held.remove(attempt)).run();
    }

    /** Gives back what has not started, if the pool has been paused. */
    void withdrawIfPaused() {
        if (engine.isPaused()) {
            held().forEach(StoredAttempt::withdraw);
        }
    }

    synchronized void letIdleUnlessDue() {
        if (busy != null && (!anyDue || closed || engine.isPaused())) {
            busy.run();
            busy = null;
        }
    }

    /** Claims nothing more, and gives back what has not started. */
    void close() {
        closed = true;
        letIdleUnlessDue();
        held().forEach(StoredAttempt::withdraw);
    }
}
