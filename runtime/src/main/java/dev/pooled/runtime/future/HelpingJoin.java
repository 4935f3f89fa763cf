package dev.pooled.runtime.future;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.WaitGraph;
import dev.pooled.runtime.scheduler.Task;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One wait of a worker for a future. The work that the future depends on may be queued in the worker's own pool, with
 * no other thread coming for it. So the worker follows the future's dependencies, and runs such tasks itself. It runs no
 * others, since one of those might in turn wait for the worker's own task.
 */
final class HelpingJoin {

    // A task that another thread is coming for, or that may not start yet, is looked at again, less and less often.
    private static final long FIRST_PAUSE_NANOS = MICROSECONDS.toNanos(50);
    private static final long LONGEST_PAUSE_NANOS = MILLISECONDS.toNanos(100);

    private static final int FIRST_PRUNING = 64;

    private final Thread thread = Thread.currentThread();
    private final Engine engine;
    private final LinkedFuture<?> awaited;

    /** The futures whose dependencies are to be read. Any thread adds to it. */
    private final Queue<LinkedFuture<?>> unexplored = new ConcurrentLinkedQueue<>();

    /** The futures that tell this join when they get a new dependency. */
    private final Set<LinkedFuture<?>> followed = new HashSet<>();

    private final Set<Task> unstarted = new LinkedHashSet<>();
    /** Tasks that may be waiting for others in ways that no future tells of: for their key, or for their subtasks. */
    private final Set<Producer> watched = new LinkedHashSet<>();

    /** The other pools that have some of the tasks. Their wait is begun only when this thread parks. */
    private final Map<Engine, WaitGraph.@Nullable Wait> otherPools = new HashMap<>();

    private int pruneAt = FIRST_PRUNING;

    private HelpingJoin(Engine engine, LinkedFuture<?> awaited) {
        this.engine = engine;
        this.awaited = awaited;
    }

    /**
     * On a worker, waits until the future is done or, if it may be, the thread is interrupted. The thread keeps any
     * interrupt. On other threads this returns at once.
     */
    static void await(LinkedFuture<?> future, boolean interruptible) {
        Engine engine = future.hasResult() ? null : CurrentThread.engine();
        if (engine != null) {

            new HelpingJoin(engine, future).run(interruptible);
        }
    }

    void dependenciesChanged(LinkedFuture<?> future) {
        unexplored.add(future);
        LockSupport.unpark(thread);
    }

    private void run(boolean interruptible) {
        boolean interrupted = false;
        try {
            awaited.watch((value, failure) -> LockSupport.unpark(thread));
            follow(awaited);
            long pause = FIRST_PAUSE_NANOS;
            while (!awaited.hasResult() && !(interruptible && thread.isInterrupted())) {
                interrupted |= !interruptible && Thread.interrupted();
                if (explore() || helpOne() || lookBehindWatched()) {
                    pause = FIRST_PAUSE_NANOS;
                } else {
                    park(pause);
                    pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
                }
            }
        } finally {
            followed.forEach(future -> future.joiners().remove(this));
            otherPools.values().stream().filter(Objects::nonNull).forEach(WaitGraph.Wait::close);
            if (interrupted) {
                thread.interrupt();
            }
        }
    }

    private void follow(@Nullable LinkedFuture<?> future) {
        if (future != null && !future.hasResult() && followed.add(future)) {
            future.joiners().add(this);
            unexplored.add(future);
        }
    }

    /** Reads the dependencies of one future. Returns false if there is none left to read. */
    private boolean explore() {
        LinkedFuture<?> future = unexplored.poll();
        if (future == null) {
            return false;
        }
        for (Dependency dependency : future.dependencies()) {
            if (dependency instanceof Link link) {
                follow(link.target());
            } else if (dependency instanceof Producer producer) {
                producer.engine().requireKeyNotHeldHere(producer.task());
                add(producer, producer.task().options().key() != null);
            }
        }
        // A task that is being waited for may itself wait for any number of futures in turn.
        if (followed.size() >= pruneAt) {
            followed.removeIf(LinkedFuture::hasResult);
            pruneAt = FIRST_PRUNING + 2 * followed.size();
        }
        return true;
    }

    private void add(Producer task, boolean watch) {
        if (task.engine() == engine) {
            unstarted.add(task.task());
        } else {
            otherPools.putIfAbsent(task.engine(), null);
        }
        if (watch) {
            watched.add(task);
        }
    }

    /** Returns true if it has found anything new that the watched tasks are waiting for. */
    private boolean lookBehindWatched() {
        watched.removeIf(task -> task.task().outcome() != null);
        int known = watched.size();
        for (Producer task : List.copyOf(watched)) {
            task.awaitedFutures().forEach(this::follow);
            Stream.concat(
                            task.engine().holdersBefore(task.task()).stream().map(Producer.class::cast),
                            task.subtasks().stream())
                    .filter(other -> other.task().outcome() == null && !watched.contains(other))
                    .forEach(other -> add(other, true));
        }
        return watched.size() > known || !unexplored.isEmpty();
    }

    /** Returns true if this thread has run a task. Those that have to wait go to the back, so as not to be asked each time. */
    private boolean helpOne() {
        for (int left = unstarted.size(); left > 0; left--) {
            Task task = unstarted.iterator().next();
            if (task.mayNeedThread() && engine.help(task)) {
                return true;
            }
            unstarted.remove(task);
            if (task.mayNeedThread()) {
                unstarted.add(task);
            }
        }
        return false;
    }

    private void park(long pause) {
        // Waiting for the engine's lock may have used up an unpark that was meant for this.
        if (awaited.hasResult() || !unexplored.isEmpty()) {
            return;
        }
        otherPools.replaceAll((pool, wait) -> wait == null ? CurrentThread.beginWaitFor(pool) : wait);
        if (unstarted.isEmpty() && watched.isEmpty()) {
            LockSupport.park(awaited);
        } else {
            long untilTurn = Math.max(engine.nanosUntilDeadline(), FIRST_PAUSE_NANOS);
            LockSupport.parkNanos(awaited, Math.min(pause, untilTurn));
        }
    }
}
