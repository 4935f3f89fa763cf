package dev.pooled.runtime.scheduler;

import dev.pooled.PoolLimits;
import dev.pooled.runtime.base.Bounds;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pool's threads, and the choice of when to wake, start, replace or end one. It touches no thread itself.
 */
public final class Workers {

    /** One check that finds a worker delivering proves nothing, and two may be a pause of the JVM. */
    private static final int CHECKS_UNTIL_REPLACED = 3;

    private final EngineSettings settings;
    private final Pace pace;

    /** A stack: the worker that became idle last has warm caches, and the others get the chance to time out. */
    private final IntrusiveList<Worker> idle = new IntrusiveList<>();

    private final IntrusiveList<Worker> busy = new IntrusiveList<>();
    private final int[] counts = new int[Worker.State.values().length];
    private PoolLimits limits;

    /** Set when a thread could not be started. None is tried again until the next check. */
    private boolean startsFail;

    /** Set when a worker that is delivering has submitted a task that it may wait for. */
    private boolean deliveryMayWait;

    Workers(EngineSettings settings, Pace pace) {
        this.settings = settings;
        this.pace = pace;
        this.limits = settings.limits();
    }

    void resize(PoolLimits limits) {
        this.limits = limits;
    }

    int count(Worker.State state) {
        return counts[state.ordinal()];
    }

    int total() {
        return idle.size() + busy.size();
    }

    /** The threads that count against {@code max-size}. */
    int usable() {
        return total() - count(Worker.State.REPLACED);
    }

    List<Worker> listBusy() {
        return busy.toList();
    }

    public List<Worker> toList() {
        List<Worker> workers = busy.toList();
        workers.addAll(idle.toList());
        return workers;
    }

    void move(Worker worker, Worker.State to) {
        int fromIndex = worker.state.ordinal();
        int toIndex = to.ordinal();
        IntrusiveList.move(worker, to == Worker.State.GONE ? null : to == Worker.State.IDLE ? idle : busy);
        // As in Tasks, nothing can fail from here on.
        counts[fromIndex]--;
        counts[toIndex]++;
        worker.checksInDelivery = 0;
        worker.state = to;
    }

    /**
     * Whether a ready task has no worker on its way. Waking a thread costs more than a brief task does, so while tasks
     * are brief one worker on its way is enough. That one wakes the next before it runs what it found, so every ready
     * task is reached however many of them block.
     */
    boolean areTooFewFor(int readyTasks) {
        int searching = count(Worker.State.SEARCHING);
        return readyTasks > searching && !(searching > 0 && pace.isBrief());
    }

    /** Picks an idle or a new worker, if the ready tasks need one, for the engine to wake or start. */
    @Nullable
    Worker pickWorkerToWake(int readyTasks) {
        boolean countOnDelivering = !deliveryMayWait;
        if (deliveryMayWait) {
            deliveryMayWait = false;
        }
        if (!areTooFewFor(readyTasks)) {
            return null;
        }
        Worker worker = idle.last();
        if (worker != null) {
            move(worker, Worker.State.SEARCHING);
            return worker;
        }
        // Past the core size, a task rather waits for a worker that is about to finish its delivery.
        int coming = count(Worker.State.SEARCHING) + (countOnDelivering ? count(Worker.State.DELIVERING) : 0);
        boolean needed = readyTasks > coming || usable() < limits.coreSize() || settings.threadPerTask();
        return needed && mayStartThread() ? add() : null;
    }

    private boolean mayStartThread() {
        return usable() < limits.maxSize() && !startsFail;
    }

    /** Adds a worker if there are fewer than the core size, for the engine to start. */
    @Nullable
    public Worker addCoreWorker() {
        return !settings.threadPerTask() && usable() < limits.coreSize() && mayStartThread() ? add() : null;
    }

    private Worker add() {
        Worker worker = new Worker();
        move(worker, Worker.State.SEARCHING);
        return worker;
    }

    /** Whether one more ready task would get a thread. */
    boolean haveThreadFor(int readyTasks) {
        return idle.size() + count(Worker.State.SEARCHING) + count(Worker.State.DELIVERING) > readyTasks
                || mayStartThread();
    }

    /** Keeps the next choice from counting on a delivery that may be waiting for the very task that needs a thread. */
    void deliveryMayWait() {
        deliveryMayWait = true;
    }

    /** Decides what a worker that has found no task does next. */
    Worker.Order rest(Worker worker, boolean keepAliveOver, boolean stopped) {
        boolean mayTimeOut = settings.coreTimesOut() || usable() > limits.coreSize();
        if (stopped || (mayTimeOut && keepAliveOver) || settings.threadPerTask() || usable() > limits.maxSize()) {
            move(worker, Worker.State.GONE);
            return Worker.Order.LEAVE;
        }
        int otherSearchers = count(Worker.State.SEARCHING) - (worker.state == Worker.State.SEARCHING ? 1 : 0);
        // One other searcher may be a thread that is still waking up, which takes longer than the next task to come.
        if (worker.maySpin && pace.isBrief() && otherSearchers <= 1) {
            worker.maySpin = false;
            move(worker, Worker.State.SEARCHING);
            return Worker.Order.SPIN;
        }
        move(worker, Worker.State.IDLE);
        return mayTimeOut ? Worker.Order.PARK_FOR_KEEP_ALIVE : Worker.Order.PARK;
    }

    /** Whether a worker that has come for a task may have one. If not, it is removed. */
    boolean mayTakeTask(Worker worker) {
        boolean usedUp = settings.threadPerTask() && worker.state != Worker.State.SEARCHING;
        boolean placeTaken = worker.state == Worker.State.REPLACED && usable() >= limits.maxSize();
        if (usedUp || placeTaken) {
            move(worker, Worker.State.GONE);
        }
        return worker.state != Worker.State.GONE;
    }

    /** Frees the place of a worker that is delivering, unless too many have been freed already. */
    void replace(Worker worker) {
        if (canReplace()) {
            move(worker, Worker.State.REPLACED);
        }
    }

    boolean canReplace() {
        return count(Worker.State.REPLACED) < Math.min(limits.maxSize(), Bounds.REPLACED_WORKERS);
    }

    /** Whether a ready task is waiting for something that only {@link #check} can change. */
    boolean needCheck(int readyTasks) {
        return areTooFewFor(readyTasks) || startsFail;
    }

    /** Replaces the workers that are stuck in callbacks, and allows another try at starting a thread. */
    void check() {
        startsFail = false;
        if (count(Worker.State.DELIVERING) + count(Worker.State.STUCK) == 0) {
            return;
        }
        for (Worker worker : busy.toList()) {
            if (worker.state == Worker.State.DELIVERING && ++worker.checksInDelivery >= CHECKS_UNTIL_REPLACED) {
                move(worker, Worker.State.STUCK);
            }
            if (worker.state == Worker.State.STUCK) {
                replace(worker);
            }
        }
    }

    public void failedToStart(Worker worker) {
        move(worker, Worker.State.GONE);
        startsFail = true;
    }

    /** A pool that has no thread at all has nothing to fall back on, so it does not wait for the next check. */
    void retryStartIfEmpty() {
        if (startsFail && total() == 0) {
            startsFail = false;
        }
    }

    /** Makes all idle workers look at the limits again, once the engine has woken them. */
    public List<Worker> pickAllIdle() {
        List<Worker> picked = idle.toList();
        for (Worker worker : picked) {
            move(worker, Worker.State.SEARCHING);
        }
        return picked;
    }
}
