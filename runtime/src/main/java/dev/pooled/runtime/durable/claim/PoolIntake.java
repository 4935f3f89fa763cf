package dev.pooled.runtime.durable.claim;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.durable.sql.Claim;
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
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One pool's side of the claims: whether tasks may be due for it, how many it has room for, and which it holds. */
final class PoolIntake {

    /** How far ahead of a rate limit tasks are claimed. */
    private static final long CLAIM_AHEAD_NANOS = MILLISECONDS.toNanos(100);

    private static final int CLAIMS_AT_ONCE = 500;

    final SharedRate rate;
    final ClaimScope scope;

    private final Engine engine;
    private final IntSupplier connectionShare;

    /** The attempts whose ends have not been written, each with what lets the pool count as idle again. */
    private final Map<StoredAttempt, Runnable> held = new ConcurrentHashMap<>();

    /** The attempts that are over, and that the claiming thread has yet to look at. */
    private final Queue<StoredAttempt> over = new ConcurrentLinkedQueue<>();

    private final Map<String, DurableMethod> methods = new LinkedHashMap<>();

    @GuardedBy("this")
    private boolean anyDue;

    /** Whether this replica knows of tasks that it has yet to look for. Unlike {@link #busy}, this lasts while there is no room. */
    @GuardedBy("this")
    private boolean expected;

    @GuardedBy("this")
    private boolean hadNoRoom;

    /** As {@link #hadNoRoom}, but a new call does not reset it, and a claim that has used up the room counts too. */
    @GuardedBy("this")
    private boolean lacksRoom;

    /** Lets {@code awaitIdle} wait for a call that has been stored here and not claimed yet. */
    @GuardedBy("this")
    private @Nullable Runnable busy;

    private volatile boolean closed;

    /** When the next task is due that was not at the last claim. Used by the claiming thread alone. */
    long nextDue = Alarm.NEVER;

    /** The share is how many tasks the data source's connections allow at once. */
    PoolIntake(List<DurableMethod> methods, IntSupplier connectionShare, SharedRate rate) {
        methods.forEach(method -> this.methods.put(method.id(), method));

        this.rate = rate;
        this.engine = methods.get(0).pool().engine();
        this.connectionShare = connectionShare;
        this.scope = new ClaimScope(this.methods, engine::now);
    }

    String name() {
        return engine.pool();
    }

    boolean isPaused() {
        return engine.isPaused();
    }

    List<String> methodIds() {
        return List.copyOf(methods.keySet());
    }

    /** Says that this replica has stored a call, or has put one back. */
    synchronized void expect() {
        anyDue = true;
        expected = true;
        hadNoRoom = false;
        if (busy == null && !closed) {
            busy = engine.keepBusy();
        }
    }

    /** Says whether a claim may have left due tasks. */
    synchronized void claimed(boolean mayHaveLeftAny) {
        lacksRoom = mayHaveLeftAny;
        anyDue |= mayHaveLeftAny;
    }

    /** Says that tasks may be due, without making {@code awaitIdle} wait. */
    synchronized void poll() {
        anyDue = true;
    }

    synchronized boolean lacksRoom() {
        return lacksRoom;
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
        // A crash repeats the tasks whose ends are unwritten too, so all claims count against max-size.
        int inPool = Math.min(engine.roomForExternal(claimed, CLAIM_AHEAD_NANOS), CLAIMS_AT_ONCE);
        int free = Math.min(inPool, connectionShare.getAsInt() - claimed);
        int room = free > 0 ? rate.limit(free) : 0;
        synchronized (this) {
            anyDue = room == 0;
            hadNoRoom = room == 0;
            lacksRoom |= hadNoRoom;
        }
        return room;
    }

    /** Takes claimed tasks on, to be started by priority and age. */
    void accept(List<Claim> claims, StoredAttempt.Services services, Runnable whenOver) {
        List<StoredAttempt> attempts = new ArrayList<>();
        for (Claim claim : claims) {
            DurableMethod method = requireNonNull(methods.get(claim.task().method()));

            attempts.add(new StoredAttempt(claim, method, services, attempt -> {
                over.add(attempt);
                whenOver.run();
            }));
        }
        attempts.sort(Comparator.comparing(
                        (StoredAttempt attempt) -> attempt.method.entry().priority())
                .thenComparing(attempt -> attempt.claim.task().due()));
        attempts.forEach(attempt -> held.put(attempt, engine.keepBusy()));
        if (closed) {
            attempts.forEach(StoredAttempt::withdraw);
        }
        rate.add(attempts);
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

    /** Whether a claim is to come or under way that may find tasks which this replica has stored. */
    synchronized boolean expectsTasks() {
        return expected && !closed;
    }

    /** Called after each pass. The keys are settled unless wake-ups are left. */
    synchronized void letIdleUnlessDue(BooleanSupplier keysAreSettled) {
        boolean settled = keysAreSettled.getAsBoolean();
        expected &= anyDue || !settled;
        // With no room, as under a slow rate, it may be long until a claim finds that nothing is due.
        if (busy != null && (!expected || closed || (settled && hadNoRoom) || engine.isPaused())) {
            busy.run();
            busy = null;
        }
    }

    /** Claims nothing more, and gives back what has not started. */
    void close() {
        closed = true;
        letIdleUnlessDue(() -> true);
        held().forEach(StoredAttempt::withdraw);
    }
}
