package dev.pooled.runtime.engine;

import dev.pooled.runtime.scheduler.Origin;
import dev.pooled.runtime.scheduler.Task;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the current thread is doing for the pools. */
public final class CurrentThread {

    private CurrentThread() {}

    /** The engine whose worker it is, if any. */
    public static @Nullable Engine engine() {
        return ThreadState.current().engine;
    }

    /** The task whose body it is in, if any. */
    public static @Nullable Task task() {
        ThreadState thread = ThreadState.current();
        return thread.innermost == null || thread.delivering ? null : thread.innermost.run().task;
    }

    /** As {@link #task}, but null while it runs a stage that someone else has attached. */
    public static @Nullable Task ownTask() {
        ThreadState thread = ThreadState.current();
        return Objects.equals(thread.innermost, thread.lender) ? null : task();
    }

    /** The tasks whose bodies are on its stack. */
    public static List<Task> tasks() {
        ThreadState thread = ThreadState.current();
        return thread.innermost == null
                ? List.of()
                : thread.frames().map(frame -> frame.run().task).toList();
    }

    /** Whether it is in the callback of a plain future. That has no origin, though a task may be waiting for the future. */
    public static boolean isInPlainCallback() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("tryFire")
                        && frame.getClassName().startsWith(CompletableFuture.class.getName())));
    }

    /** Says that it is waiting for a result from another pool. */
    public static WaitGraph.Wait beginWaitFor(Engine other) {
        return other.waits.forResult(ThreadState.current().poolsHeldUp(false), other.pool());
    }

    /** The origin of whatever it submits, or null if that is not follow-up work. */
    public static @Nullable Origin origin() {
        return ThreadState.current().liveOrigin();
    }

    /** Gives it an origin, or none, and returns what undoes that. */
    public static Runnable actFor(@Nullable Origin origin) {
        ThreadState thread = ThreadState.current();
        Origin outer = thread.origin;
        Runnable undo = () -> {
            thread.origin = outer;
            thread.exit();
        };
        thread.enter();
        thread.origin = origin;
        return undo;
    }

    /** Gives it a task's origin for a callback, unless the task is finished, and returns what undoes that. */
    public static Runnable resume(@Nullable Origin origin) {
        return origin == null || origin.isFinished() ? () -> {} : actFor(origin.untilFinished(origin()));
    }

    /** Runs the action of a stage, for the origin that its thread had when it attached the stage. */
    public static <T> T callStage(@Nullable Origin attacher, Supplier<T> action) {
        ThreadState thread = ThreadState.current();
        Origin outer = thread.origin;
        ThreadState.Frame lender = thread.lender;
        thread.enter();
        thread.stages++;
        try {
            ThreadState.Frame body = thread.innermost;
            thread.lender = body != null && body.run().task.origin.equals(attacher) ? null : body;
            Origin own = Origin.current(attacher);
            Origin lent = thread.liveOrigin();
            thread.origin = own != null ? own : lent == null ? null : lent.withoutKey();
            return action.get();
        } finally {
            thread.origin = outer;
            thread.lender = lender;
            thread.stages--;
            thread.exit();
        }
    }

    /** As {@link #callStage}, for an action with no result. */
    public static void runStage(@Nullable Origin attacher, Runnable action) {
        callStage(attacher, () -> {
            action.run();
            return true;
        });
    }
}
