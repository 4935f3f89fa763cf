package dev.pooled.runtime.engine;

import dev.pooled.runtime.engine.PoolState.Phase;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The steps that a submitter takes under the lock. {@link Admission} chooses among them. */
final class Intake {

    /** What became of a task that was offered. After any but the first, it is loose and its submitter's to deal with. */
    enum Verdict {
        ACCEPTED,
        FULL,
        /** The submitter is one of this pool's workers and may wait for the result, so queueing could deadlock. */
        NESTED,
        NO_THREAD,
        CLOSED
    }

    private final PoolState state;
    private final Host host;
    private final Inbox inbox;
    private final Slots slots;
    private final TaskList loose;

    Intake(PoolState state) {
        this.state = state;
        this.host = state.host;
        this.inbox = state.inbox;
        this.slots = state.slots;
        this.loose = state.loose;
    }

    Verdict offer(Task task) {
        task.since = host.now();
        if (task.kind() == Task.Kind.RESULT && Nesting.isWorkerOf(state)) {
            state.endOwnSolo();
        } else if (!task.counted && inbox.offer(task)) {
            return Verdict.ACCEPTED;
        }
        return offerUnderLock(task);
    }

    private Verdict offerUnderLock(Task task) {
        Worker summoned;
        synchronized (state) {
            state.solo.makeWay();
            Verdict verdict = place(task);
            if (verdict == Verdict.ACCEPTED) {
                summoned = state.followUp();
            } else if (verdict == Verdict.NESTED
                    && slots.belowMax()
                    && state.crew.size() < slots.limits().maxSize()) {
                slots.grant(task);
                summoned = state.crew.recruit();
            } else {
                loose.add(task);
                return verdict;
            }
        }
        return state.rouse(summoned) || !withdraw(task) ? Verdict.ACCEPTED : Verdict.NO_THREAD;
    }

    private Verdict place(Task task) {
        if (task.outcome != null) {
            return Verdict.ACCEPTED;
        }
        if (!admits(task)) {
            // Counted only when it is refused, so that a stream of these cannot keep a drain waiting.
            return Verdict.CLOSED;
        }
        state.count(task);
        state.ledger.offered();
        if (task.kind() == Task.Kind.RESULT && wouldWaitForItsSubmitter()) {
            return Verdict.NESTED;
        }
        return slots.admit(task, state.crew.size()) ? Verdict.ACCEPTED : Verdict.FULL;
    }

    /** A worker that is running callbacks has given up its slot, so a free slot may have no thread but that one. */
    private boolean wouldWaitForItsSubmitter() {
        boolean free = slots.hasFree(state.crew.size());
        return !(free && state.crew.hasSpare()) && Nesting.isWorkerOf(state) && (!free || Nesting.isInCallbacks());
    }

    private boolean admits(Task task) {
        return state.phase == Phase.OPEN || (state.phase == Phase.DRAINING && isOwed(task));
    }

    private boolean isOwed(Task task) {
        return task.owed || Nesting.isInsideTask() || state.host.continuesTask();
    }

    private boolean withdraw(Task task) {
        synchronized (state) {
            if (task.list != slots.ready) {
                return false;
            }
            loose.add(task);
            slots.release();
            state.refill(false);
            return true;
        }
    }

    /** Accepts a task that will be offered later. Until then it counts as unfinished. */
    boolean hold(Task task) {
        synchronized (state) {
            if (task.outcome != null || !admits(task)) {
                return false;
            }
            state.count(task);
            state.ledger.offered();
            task.owed = true;
            loose.add(task);
            return true;
        }
    }

    /** Admits a loose task if there is room by now, and otherwise leaves it to {@code whenFull}, under the lock. */
    boolean retry(Task task, Consumer<Slots> whenFull) {
        Worker summoned;
        synchronized (state) {
            state.solo.makeWay();
            if (task.outcome != null || !admits(task)) {
                return false;
            }
            if (!slots.admit(task, state.crew.size())) {
                whenFull.accept(slots);
            }
            summoned = state.followUp();
        }
        state.rouse(summoned);
        return true;
    }

    /** Waits until a loose task has been admitted. Returns false if the thread was interrupted or the pool closed. */
    boolean awaitRoom(Task task) {
        boolean owed = isOwed(task);
        boolean open = retry(task, full -> {
            task.owed = owed;
            task.thread = Thread.currentThread();
            full.blocked.add(task);
            state.ledger.blocked();
        });
        state.callerSpinner.await(task, waiting -> waiting.list != slots.blocked);
        while (open) {
            synchronized (state) {
                if (task.list == slots.blocked && Thread.currentThread().isInterrupted()) {
                    loose.add(task);
                }
                if (task.list != slots.blocked) {
                    return task.list != loose || task.started;
                }
            }
            LockSupport.park(this);
        }
        return false;
    }

    /** Claims a task for the current thread to run: a loose one, or else a waiting one that no thread is coming for. */
    boolean claim(Task task, boolean waiting) {
        Worker summoned;
        synchronized (state) {
            if (waiting ? !isUnattended(task) : task.outcome != null || state.phase == Phase.STOPPED) {
                return false;
            }
            if (task.list == slots.ready) {
                slots.release();
            }
            loose.add(task);
            task.started = true;
            task.thread = Thread.currentThread();
            state.ledger.callerRunStarted();
            state.refill(false);
            summoned = state.followUp();
        }
        state.rouse(summoned);
        return true;
    }

    private boolean isUnattended(Task task) {
        return slots.queue.contains(task) || (task.list == slots.ready && state.crew.isShortHanded());
    }
}
