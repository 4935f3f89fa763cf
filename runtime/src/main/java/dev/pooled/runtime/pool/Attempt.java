package dev.pooled.runtime.pool;

import dev.pooled.Outcome;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.context.Transactions;
import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.Task;
import dev.pooled.runtime.engine.TaskOptions;
import dev.pooled.runtime.future.CallFuture;
import dev.pooled.runtime.future.FuturePool;
import dev.pooled.runtime.future.PoolFuture;
import dev.pooled.runtime.future.Promise;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One run of a method's interceptors and body. An interceptor may go on from a thread of its own. The rest of the chain
 * then comes back to the pool as a <em>part</em>: a task with the same context, which is never refused or counted.
 */
public final class Attempt {

    private final Submission<?> task;
    private final int failedBefore;
    private final Set<Submission<?>> parts = ConcurrentHashMap.newKeySet(1);

    private volatile boolean interruptOnCancel;

    Attempt(Submission<?> task) {
        this.task = task;
        this.failedBefore = task.failedAttempts();
    }

    public Transactions transactions() {
        return task.dispatcher().contexts().transactions();
    }

    /** Whether the current thread is running this attempt or one of its parts, and nothing on top of that. */
    public boolean isOnThisThread() {
        Task current = CurrentThread.task();
        return current == task || (current != null && parts.contains(current));
    }

    /** Whether {@code run-timeout} has ended this attempt, whose body may still be running. */
    public boolean hasTimedOut() {
        return task.outcome() == Outcome.TIMED_OUT || task.failedAttempts() != failedBefore;
    }

    /** Throws if the task has ended, since its caller may have acted on that, or has gone on to another attempt. */
    public void requireUnfinished() {
        Outcome outcome = task.outcome();
        // Nobody waits for a void method, so an interceptor may return first and have the body run later.
        boolean ended = outcome != null && !(outcome == Outcome.SUCCEEDED && task.kind() == Task.Kind.VOID);
        if (ended || task.failedAttempts() != failedBefore) {
            throw new CancellationException(
                    "An interceptor tried to go on with " + task.describe(true) + ", but that has ended.");
        }
    }

    /**
     * Runs code on the pool, unless the attempt has ended. If the code returns a stage, that stands for its result.
     *
     * @return a future whose stages have the task's context, since the interceptor may go on to call a fallback
     */
    public CompletableFuture<Object> resume(Callable<?> code) {
        CallFuture<Object> future = CallFuture.ofMethod(new InTasksContext(task));
        // The interceptor decides what becomes of a failure.
        future.markRead();
        try {
            requireUnfinished();
        } catch (CancellationException ended) {
            future.completeExceptionally(ended);
            return future;
        }
        Submission<?> part = newPart(code, future);
        task.waitsFor(future);
        PoolFuture.whenSettled(future, (value, failure) -> parts.remove(part));
        part.submit();
        return future;
    }

    private record InTasksContext(Submission<?> task) implements FuturePool {

        @Override
        public TaskContext captureContext() {
            return task.context();
        }

        @Override
        public Engine engine() {
            return task.engine();
        }

        @Override
        public StageSubmitter prepareStage(Object action, TaskContext context) {
            return task.dispatcher().prepareStage(action, context);
        }

        @Override
        public void execute(Runnable command) {
            task.dispatcher().execute(command);
        }
    }

    /** Runs code on the pool that has nobody to return to. A failure is reported as that of a {@code void} method. */
    public void resumeWithoutResult(Callable<?> code) {
        requireUnfinished();
        newPart(code, null).submit();
    }

    private Submission<?> newPart(Callable<?> code, @Nullable Promise promise) {
        Callable<?> unlessEnded = () -> {
            requireUnfinished();
            return code.call();
        };
        Submission<?> part = task.dispatcher()
                .parts
                .newTask(
                        new Bodies.Part(unlessEnded, task.describe(true)),
                        TaskOptions.subtaskOf(task),
                        promise,
                        task.context());
        parts.add(part);
        return part;
    }

    void interruptOnCancel() {
        interruptOnCancel = true;
    }

    /** Ends the parts as the attempt has ended. If an interceptor has given up on a part, that is left to return. */
    void ended(Outcome outcome) {
        if (outcome != Outcome.SUCCEEDED && outcome != Outcome.FAILED) {
            parts.forEach(part -> part.cancel(outcome != Outcome.CANCELLED || interruptOnCancel));
        }
    }
}
