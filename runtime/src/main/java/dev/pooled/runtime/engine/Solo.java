package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets one worker serve a stream of tiny tasks alone, which is faster than sharing them. While it does, no other worker
 * is woken, and submitters use the {@link Inbox}. Guarded by the pool's lock.
 *
 * <p>Any task may block after all. So the solo ends when a patrol finds that the worker has fallen behind, and at once
 * when the pool is half full, which leaves other workers the time to wake before anything overflows.
 *
 * <p>Whoever takes room in the pool, or needs its lists and counts to be complete, calls {@link #closeInbox} first.
 */
final class Solo {

    static final long PATROL_NANOS = MICROSECONDS.toNanos(200);
    static final int MIN_TURNS_PER_PATROL = 50;

    /** Bounds how long emptying the inbox holds the lock. */
    private static final int MAX_INBOX = 256;

    private final PoolState state;
    private final Consumer<Task> admitter = this::admit;
    private @Nullable Worker soloist;
    private boolean inboxOpen;
    private boolean patrolling;
    private long turnsSincePatrol;

    Solo(PoolState state) {
        this.state = state;
    }

    boolean isOn() {
        return soloist != null;
    }

    /** A worker may ask about itself without the lock, since only its own thread makes it the soloist. */
    boolean isPlayedBy(Worker worker) {
        return soloist == worker;
    }

    /** For a worker that has taken one of several tasks that came in quick succession. */
    void beginIfTasksAreTiny(Worker worker) {
        if (soloist == null
                && state.pace.isTiny()
                && !state.settings.threadPerTask()
                && state.slots.roomToHalfFull() > 0) {
            soloist = worker;
            collect();
            if (!patrolling) {
                schedulePatrol();
            }
        }
    }

    /** The soloist's look for a task. Returns whether one is ready. */
    boolean takeTurn() {
        turnsSincePatrol++;
        if (!inboxOpen || state.slots.ready.isEmpty()) {
            collect();
        }
        return !state.slots.ready.isEmpty();
    }

    /** Makes way for a submitter that the inbox did not take. */
    void makeWay() {
        closeInbox();
        if (isOn() && state.slots.roomToHalfFull() <= 0) {
            end();
            state.pace.recordHoldUp();
        }
    }

    /** If the caller does not follow up on the tasks that are waiting, the last patrol does. */
    void end() {
        closeInbox();
        soloist = null;
    }

    /** Admits what is in the inbox. Nothing more arrives there until the lock has been released. */
    void closeInbox() {
        if (inboxOpen) {
            drainInbox(0);
        }
    }

    /** Admits what is in the inbox, and leaves it open if there is room for more. */
    private void collect() {
        drainInbox(state.phase == PoolState.Phase.OPEN ? Math.min(state.slots.roomToHalfFull(), MAX_INBOX) : 0);
    }

    private void drainInbox(int room) {
        inboxOpen = state.inbox.drain(room, admitter);
        state.watchdog.armExpiry();
        // A task that was cancelled there may have been all that kept the pool from being idle.
        state.signalIfIdle();
    }

    private void admit(Task task) {
        if (task.outcome == null) {
            state.count(task);
            state.ledger.offered();
            state.slots.admit(task, state.crew.size());
        }
    }

    private void schedulePatrol() {
        patrolling = true;
        turnsSincePatrol = 0;
        state.host.schedule(this::patrol, PATROL_NANOS);
    }

    private void patrol() {
        Worker summoned;
        synchronized (state) {
            patrolling = false;
            if (isOn() && turnsSincePatrol >= MIN_TURNS_PER_PATROL && state.pace.isTiny()) {
                // The soloist leaves the inbox alone while it has a backlog, and tasks there cannot expire.
                collect();
                schedulePatrol();
                return;
            }
            closeInbox();
            if (isOn() && !state.slots.ready.isEmpty()) {
                state.pace.recordHoldUp();
            }
            end();
            summoned = state.followUp();
        }
        state.rouse(summoned);
    }
}
