package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets one worker serve a stream of tiny tasks alone, which is faster than sharing them. While it does, no other worker
 * is woken, and submitters use the {@link Inbox}. A patrol ends the solo if the worker falls behind, as when a task
 * blocks after all. Guarded by the pool's lock.
 *
 * <p>Whoever takes room in the pool, or needs its lists and counts to be complete, calls {@link #closeInbox} first.
 */
final class Solo {

    static final long PATROL_NANOS = MICROSECONDS.toNanos(500);
    static final int MIN_TASKS_PER_PATROL = 100;

    /** Bounds how long emptying the inbox holds the lock. */
    private static final int MAX_INBOX = 256;

    private final PoolState state;
    private final Consumer<Task> admitter = this::admit;
    private @Nullable Worker soloist;
    private boolean inboxOpen;
    private boolean patrolling;
    private long completedAtLastPatrol;

    Solo(PoolState state) {
        this.state = state;
    }

    boolean isOn() {
        return soloist != null;
    }

    /** For a worker that has taken one of several tasks that came in quick succession. */
    void beginIfTasksAreTiny(Worker worker) {
        if (soloist == null && state.pace.isTiny() && !state.settings.threadPerTask()) {
            soloist = worker;
            collect();
            if (!patrolling) {
                schedulePatrol();
            }
        }
    }

    /**
     * Gets the soloist its next tasks. With none to get, it has one spin before its solo ends.
     *
     * @return whether the worker is to spin now
     */
    boolean supply(Worker worker) {
        if (soloist != worker) {
            return false;
        }
        if (!inboxOpen || state.slots.ready.isEmpty()) {
            collect();
        }
        if (state.slots.ready.isEmpty() && !worker.maySpin) {
            end();
        }
        return isOn() && state.slots.ready.isEmpty();
    }

    /** The caller must follow up on the tasks that are waiting. */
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

    /** Admits what is in the inbox, and leaves it open for as many tasks as the pool has room for. */
    private void collect() {
        drainInbox(state.phase == PoolState.Phase.OPEN ? Math.min(state.slots.room(), MAX_INBOX) : 0);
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
        completedAtLastPatrol = state.ledger.completed();
        state.host.schedule(this::patrol, PATROL_NANOS);
    }

    private void patrol() {
        Worker summoned;
        synchronized (state) {
            patrolling = false;
            if (soloist == null) {
                return;
            }
            if (state.ledger.completed() - completedAtLastPatrol >= MIN_TASKS_PER_PATROL) {
                // The soloist leaves the inbox alone while it has a backlog, and tasks there cannot expire.
                collect();
                schedulePatrol();
                return;
            }
            end();
            if (!state.slots.ready.isEmpty()) {
                state.pace.recordHoldUp();
            }
            summoned = state.followUp();
        }
        state.rouse(summoned);
    }
}
