package dev.pooled.runtime.engine;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The pool's threads, and the choice of which to wake or start. Guarded by the pool's lock.
 *
 * <p>Waking a thread costs far more than a brief task does. So while tasks are brief, only one worker at a time is on
 * its way to the ready list, and it summons the next before it runs what it found. However many tasks block, each
 * ready one is reached in turn.
 */
final class Crew {

    private final EngineSettings settings;
    private final Slots slots;
    private final Pace pace;
    private final Supplier<Worker> recruiter;

    /** Each worker knows its place here, since hashing a hundred thousand virtual threads would miss every cache. */
    private final List<Worker> workers = new ArrayList<>();

    /** Most recently idle first: its caches are warm, and the others get the chance to time out. */
    private final Deque<Worker> idle = new ArrayDeque<>();

    /** Workers that will look at the ready list without being told to. */
    private int searching;

    Crew(EngineSettings settings, Slots slots, Pace pace, Supplier<Worker> recruiter) {
        this.settings = settings;
        this.slots = slots;
        this.pace = pace;
        this.recruiter = recruiter;
    }

    int size() {
        return workers.size();
    }

    List<Thread> threads() {
        return workers.stream()
                .map(worker -> worker.thread)
                .filter(Objects::nonNull)
                .toList();
    }

    List<Task> runningTasks() {
        return workers.stream()
                .map(worker -> worker.task)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Whether a ready task has no worker on its way. */
    boolean isShortHanded() {
        return slots.ready.size() > searching && !(pace.isBrief() && searching > 0);
    }

    /** Whether one more ready task would get a thread without waiting for a busy one. */
    boolean hasSpare() {
        return idle.size() + searching > slots.ready.size()
                || size() < Math.max(slots.taken() + 1, slots.limits().coreSize());
    }

    /** Picks an idle or new worker, for the caller to rouse once it has let go of the lock. */
    @Nullable
    Worker summon() {
        Worker worker = idle.pollFirst();
        if (worker != null) {
            search(worker);
            return worker;
        }
        return size() < Math.max(slots.taken(), slots.limits().coreSize()) ? recruit() : null;
    }

    Worker recruit() {
        Worker worker = recruiter.get();
        worker.place = workers.size();
        workers.add(worker);
        search(worker);
        return worker;
    }

    /** Adds a thread for each ready task, up to twice the maximum, to stand in for those held up in callbacks. */
    List<Worker> recruitStandIns() {
        List<Worker> standIns = new ArrayList<>();
        while (slots.ready.size() > searching && size() < 2 * slots.limits().maxSize()) {
            standIns.add(recruit());
        }
        return standIns;
    }

    /** Decides what a worker that found no task does next. */
    Worker.Order stand(Worker worker, boolean stopped) {
        boolean mayTimeOut = settings.coreTimesOut() || size() > slots.limits().coreSize();
        boolean timedOut = mayTimeOut && worker.keepAliveOver;
        worker.keepAliveOver = false;
        if (stopped
                || timedOut
                || settings.threadPerTask()
                || size() > slots.limits().maxSize()) {
            dismiss(worker);
            return Worker.Order.LEAVE;
        }
        if (worker.maySpin && pace.isBrief() && searching == 0) {
            worker.maySpin = false;
            search(worker);
            return Worker.Order.SPIN;
        }
        worker.duty = Worker.Duty.IDLE;
        idle.addFirst(worker);
        return mayTimeOut ? Worker.Order.PARK_FOR_KEEP_ALIVE : Worker.Order.PARK;
    }

    private void search(Worker worker) {
        worker.duty = Worker.Duty.SEARCHING;
        searching++;
    }

    /** Takes a worker that has come for a task off the books of those searching or idle. */
    void arrive(Worker worker) {
        if (worker.duty == Worker.Duty.SEARCHING) {
            searching--;
        } else if (worker.duty == Worker.Duty.IDLE) {
            idle.removeLastOccurrence(worker);
        } else {
            return;
        }
        worker.duty = Worker.Duty.BUSY;
    }

    void dismiss(Worker worker) {
        if (worker.duty == Worker.Duty.DISMISSED) {
            return;
        }
        arrive(worker);
        worker.duty = Worker.Duty.DISMISSED;
        Worker last = workers.remove(workers.size() - 1);
        if (last != worker) {
            last.place = worker.place;
            workers.set(last.place, last);
        }
    }

    /** Makes all idle workers look at the limits again, after the caller has roused them. */
    List<Worker> summonAllIdle() {
        List<Worker> summoned = new ArrayList<>(idle);
        idle.clear();
        summoned.forEach(this::search);
        return summoned;
    }
}
