package dev.pooled.runtime.engine;

import dev.pooled.runtime.base.Bounds;
import dev.pooled.runtime.scheduler.Origin;
import dev.pooled.runtime.scheduler.Run;
import dev.pooled.runtime.scheduler.Worker;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the pools are doing on one thread. A worker always has one; any other thread only while it works for a pool. */
final class ThreadState {

    private static final ThreadLocal<@Nullable ThreadState> CURRENT = new ThreadLocal<>();

    /**
     * A body on the thread's stack.
     *
     * @param outer the one in the middle of which it is running
     * @param outerOrigin the thread's origin before it began
     */
    record Frame(Run run, @Nullable Frame outer, @Nullable Origin outerOrigin) {}

    // Both are null if the thread is no pool's.
    final @Nullable Worker worker;
    final @Nullable Engine engine;

    /** That of the task on whose behalf the thread is working. If there is one, all that the thread submits is follow-up work. */
    @Nullable
    Origin origin;

    @Nullable
    Frame innermost;

    /** The body in the middle of which it is running another caller's stage, if any. */
    @Nullable
    Frame lender;

    /** Whether it is delivering an outcome, and has begun no body since. What it submits is then not part of any body. */
    boolean delivering;

    /** Whether it is one of the threads that the pools have for delivering outcomes. */
    boolean isCallbackThread;

    // How many of each are on the thread's stack, besides the body that has the worker's slot.
    int bodies;
    int stages;
    int deliveries;

    private int entries;

    /** What was too deep on the stack to be done at once. Null until there is any. */
    private @Nullable Queue<Runnable> postponed;

    private boolean runningPostponed;

    ThreadState(@Nullable Worker worker, @Nullable Engine engine) {
        this.worker = worker;
        this.engine = engine;
    }

    /** If the thread has none, a new one, which becomes its own at {@link #enter}. */
    static ThreadState current() {
        ThreadState state = CURRENT.get();
        return state == null ? new ThreadState(null, null) : state;
    }

    void enter() {
        if (entries == 0) {
            CURRENT.set(this);
        }
        entries++;
    }

    void exit() {
        if (--entries == 0) {
            // Removing the entry would cost more than a tiny task does.
            CURRENT.set(null);
        }
    }

    /** The origin of whatever the thread submits, or null if that is not follow-up work. */
    @Nullable
    Origin liveOrigin() {
        return Origin.current(origin);
    }

    /** Null unless the thread is a worker of this very engine. */
    @Nullable
    Worker workerOf(Engine pool) {
        return engine == pool ? worker : null;
    }

    /** Innermost first. */
    Stream<Frame> frames() {
        return Stream.iterate(innermost, Objects::nonNull, Frame::outer);
    }

    /**
     * The pools that are held up while this thread waits: the one whose worker it is, and those in which it holds a key.
     *
     * @param orMayBe whether to add those of all unfinished tasks that its work follows from, since these may be waiting for it
     */
    Set<String> poolsHeldUp(boolean orMayBe) {
        Stream<String> ofTasks = Stream.concat(
                        Stream.of(origin),
                        frames().flatMap(frame -> Stream.of(frame.run().task.origin, frame.outerOrigin())))
                .filter(Objects::nonNull)
                .flatMap(each ->
                        orMayBe ? each.unfinishedLineage() : Stream.of(each).filter(Origin::holdsKey))
                .flatMap(each -> Stream.ofNullable(each.pool()));
        return Stream.concat(ofTasks, Stream.ofNullable(engine).map(Engine::pool))
                .collect(Collectors.toSet());
    }

    /** Whether one more body would risk overflowing the stack. */
    boolean isTooDeep() {
        return bodies >= Bounds.NESTED_BODIES || stages >= Bounds.NESTED_STAGES;
    }

    /** Has an action run when the current nested body has returned, unless too many are waiting for that. */
    void postpone(Runnable action) {
        if (postponed == null) {
            postponed = new ArrayDeque<>();
        }
        if (bodies > 0 && postponed.size() < Bounds.DEFERRED_TASKS) {
            postponed.add(action);
        }
    }

    /** Runs the postponed actions in a loop, so that a chain of them needs no more stack than one. */
    void runPostponed() {
        if (postponed == null || runningPostponed || isTooDeep()) {
            return;
        }
        runningPostponed = true;
        try {
            for (Runnable action = postponed.poll(); action != null; action = postponed.poll()) {
                action.run();
            }
        } finally {
            runningPostponed = false;
        }
    }

    /** See {@link Worker#switchTo}. */
    boolean switchTo(@Nullable Run next) {
        return worker != null && worker.switchTo(next);
    }
}
