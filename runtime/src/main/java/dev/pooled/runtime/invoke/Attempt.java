package dev.pooled.runtime.invoke;

import dev.pooled.Outcome;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.context.Transactions;
import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.future.CallFuture;
import dev.pooled.runtime.future.FuturePool;
import dev.pooled.runtime.future.Link;
import dev.pooled.runtime.future.PoolFuture;
import dev.pooled.runtime.future.Producer;
import dev.pooled.runtime.future.Promise;
import dev.pooled.runtime.pool.Submission;
import dev.pooled.runtime.scheduler.Task;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Trait;
import dev.pooled.runtime.scheduler.Traits;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One run of a method's interceptors and body. An interceptor may go on from a thread of its own. The rest of the chain
 * then comes back to the pool as a <em>part</em>: a task with the same context, which is never refused or counted.
 */
final class Attempt {

    private final MethodTask task;
    private final int number;
    private final Set<Part> parts = ConcurrentHashMap.newKeySet(1);
    private final CompletableFuture<Boolean> givenUp = new CompletableFuture<>();

    /** Whichever comes first rules the other out, or an attempt could commit and be made again. */
    private final AtomicReference<@Nullable Ending> ending = new AtomicReference<>();

    private enum Ending {
        COMMIT,
        TIMEOUT
    }

    private volatile boolean interruptOnCancel;

    Attempt(MethodTask task) {
        this.task = task;
        this.number = task.attempt();
    }

    Transactions transactions() {
        return task.pool().contexts().transactions();
    }

    /** Whether the current thread is running this attempt or one of its parts, and nothing on top of that. */
    boolean isOnThisThread() {
        Task current = CurrentThread.task();
        return current == task || (current instanceof Part part && parts.contains(part));
    }

    /** Whether {@code run-timeout} has ended this attempt, whose body may still be running. */
    boolean hasTimedOut() {
        return task.outcome() == Outcome.TIMED_OUT || task.attempt() != number;
    }

    boolean acceptsTimeout() {
        return task.attempt() != number || ending.compareAndExchange(null, Ending.TIMEOUT) != Ending.COMMIT;
    }

    /** Throws if the attempt has timed out. Otherwise it no longer will. */
    void beginCommit() {
        if (hasTimedOut() || !ending.compareAndSet(null, Ending.COMMIT)) {
            throw new IllegalStateException("The attempt has timed out, and so must not commit");
        }
    }

    /** Throws if the task has ended, since its caller may have acted on that, or has gone on to another attempt. */
    void requireUnfinished() {
        Outcome outcome = task.outcome();
        // Nobody waits for a void method, so an interceptor may return first and have the body run later.
        boolean ended = outcome != null && !(outcome == Outcome.SUCCEEDED && task.has(Trait.NO_RESULT));
        if (ended || task.attempt() != number) {
            throw new CancellationException(
                    "An interceptor tried to go on with " + task.describe(true) + ", but that has ended.");
        }
    }

    /**
     * Runs code on the pool, unless the attempt has ended. If the code returns a stage, that stands for its result.
     *
     * @return a future whose stages have the task's context, since the interceptor may go on to call a fallback
     */
    CompletableFuture<Object> resume(Callable<?> code) {
        CallFuture<Object> future = CallFuture.ofMethod(new InTasksContext(task));
        // The interceptor decides what becomes of a failure.
        future.markRead();
        try {
            requireUnfinished();
        } catch (CancellationException ended) {
            future.completeExceptionally(ended);
            return future;
        }
        Part part = new Part(code);
        part.completing(future);
        parts.add(part);
        returned(future);
        PoolFuture.whenSettled(future, (value, failure) -> parts.remove(part));
        part.submit();
        return future;
    }

    /** Runs code on the pool that has nobody to return to. A failure is reported as that of a {@code void} method. */
    void resumeWithoutResult(Callable<?> code) {
        requireUnfinished();
        Part part = new Part(code);
        parts.add(part);
        part.submit();
    }

    List<? extends Producer> parts() {
        return List.copyOf(parts);
    }

    /** Lets a worker that waits for the task find a stage that the interceptors may hide behind one of their own. */
    void returned(@Nullable Object result) {
        PoolFuture<?> future = task.future();
        if (future != null && result instanceof PoolFuture<?> stage) {
            new Link().to(stage).from(future);
        }
    }

    void interruptOnCancel() {
        interruptOnCancel = true;
    }

    /** Ends the parts as the attempt has ended. If an interceptor has given up on a part, that is left to return. */
    void ended(Outcome outcome) {
        if (outcome != Outcome.SUCCEEDED && outcome != Outcome.FAILED) {
            parts.forEach(part -> part.cancel(outcome != Outcome.CANCELLED || interruptOnCancel));
            if (givenUp.getNumberOfDependents() == 0) {
                givenUp.complete(true);
            } else {
                task.pool().outcomes().runOnCallbackThread(() -> givenUp.complete(true));
            }
        }
    }

    /** Has an action run, on a thread that may block, if the attempt is cancelled, times out or is abandoned. */
    void whenGivenUp(Runnable action) {
        givenUp.thenRun(action).exceptionally(failure -> {
            Logger.getLogger(Attempt.class).errorf(failure, "Could not clean up after %s", task.name());
            return null;
        });
    }

    private final class Part extends Submission {
        private final Callable<?> code;

        Part(Callable<?> code) {
            super(task.pool(), Traits.PART, TaskOptions.subtaskOf(task), task.context());
            this.code = code;
        }

        @Override
        protected @Nullable Object call() throws Exception {
            requireUnfinished();
            return code.call();
        }

        @Override
        public String name() {
            return task.name();
        }

        @Override
        public List<@Nullable Object> arguments() {
            return task.arguments();
        }

        /** With a future, it is the interceptor that decides what becomes of its outcome. */
        @Override
        public boolean isCountedAs(Outcome outcome) {
            return future() == null;
        }
    }

    private record InTasksContext(Submission task) implements FuturePool {
        @Override
        public TaskContext captureContext() {
            return task.context();
        }

        @Override
        public Contexts contexts() {
            return task.pool().contexts();
        }

        @Override
        public Engine engine() {
            return task.engine();
        }

        @Override
        public Producer newStage(Traits traits, TaskContext context, Supplier<?> code, Object action, Promise promise) {
            return task.pool().newStage(traits, context, code, action, promise);
        }

        @Override
        public Runnable logUnlessRead(Object action, Throwable failure, TaskContext context) {
            // The interceptor decides what becomes of a failure.
            return () -> {};
        }

        @Override
        public void execute(Runnable command) {
            task.pool().execute(command);
        }
    }
}
