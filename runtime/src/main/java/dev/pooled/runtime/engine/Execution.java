package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.Outcome;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Everything that runs application code for an engine: bodies, and the settling of ended tasks. Holds no lock. */
final class Execution {

    /** Tasks that complete one another settle recursively, so a long chain goes on from a fresh stack. */
    private static final int MAX_SETTLING_DEPTH = 32;

    private final PoolState state;
    private final EngineSettings settings;
    private final Host host;

    Execution(PoolState state, EngineSettings settings, Host host) {
        this.state = state;
        this.settings = settings;
        this.host = host;
    }

    void runOnCaller(Task task) {
        Nesting nesting = Nesting.enter();
        nesting.bodies++;
        try {
            if (run(task, null)) {
                state.settled();
            }
        } finally {
            nesting.bodies--;
            nesting.exit();
        }
        // An interrupt was meant for the caller, and must not be used up by the task that it happened to be running.
        Task outer = nesting.worker == null ? null : nesting.worker.task;
        if ((task.outcome == Outcome.FAILED && task.result() instanceof InterruptedException)
                || (outer != null && outer.wasInterrupted())) {
            Thread.currentThread().interrupt();
        }
    }

    /** Runs a claimed task. Returns true if that settled it, which the caller has yet to tell the engine. */
    boolean run(Task task, @Nullable Worker worker) {
        Outcome outcome = Outcome.SUCCEEDED;
        Object result = null;
        long waitNanos = 0;
        long runNanos = 0;
        if (task.outcome == null) {
            long start = host.now();
            waitNanos = start - task.since;
            task.since = start;
            task.timing = true;
            try {
                result = settings.runTimeout() > 0 ? runWithDeadline(task, worker == null) : task.run(worker == null);
            } catch (Throwable failure) {
                outcome = Outcome.FAILED;
                result = failure;
            }
            runNanos = host.now() - start;
            recordTimes(task, waitNanos, runNanos);
        }
        boolean undecided = state.bodyReturned(task, worker, outcome, result, waitNanos, runNanos);
        if (!undecided) {
            task.leaveThread();
        }
        if (worker != null) {
            Thread.interrupted();
        }
        if (result instanceof Continuation continuation) {
            follow(task, continuation, undecided);
            return false;
        }
        if (undecided) {
            deliver(task);
        }
        return undecided;
    }

    private void follow(Task task, Continuation continuation, boolean undecided) {
        if (!undecided) {
            close(continuation);
            return;
        }
        try {
            continuation.whenDone((value, failure) -> finish(task, value, failure));
        } catch (Throwable failure) {
            finish(task, null, failure);
        }
    }

    private void finish(Task task, @Nullable Object value, @Nullable Throwable failure) {
        if (state.decide(
                task, failure == null ? Outcome.SUCCEEDED : Outcome.FAILED, failure == null ? value : failure)) {
            settle(task);
        }
    }

    /** The deadline ends with the body, or else with the continuation that the body leaves. */
    private @Nullable Object runWithDeadline(Task task, boolean borrowedThread) throws Exception {
        Future<?> deadline = host.schedule(() -> timeOut(task), settings.runTimeout());
        Object result = null;
        try {
            result = task.run(borrowedThread);
            return result;
        } finally {
            if (result instanceof Continuation continuation) {
                continuation.runDeadline = deadline;
            } else {
                deadline.cancel(false);
            }
        }
    }

    private void timeOut(Task task) {
        TimeoutException failure = new TimeoutException(task.describe(true) + " was not finished after "
                + NANOSECONDS.toMillis(settings.runTimeout()) + " ms. Raise "
                + EngineSettings.keyPrefix(settings.pool()) + "run-timeout if it needs longer.");
        Thread thread = task.thread;
        failure.setStackTrace(thread == null ? new StackTraceElement[0] : thread.getStackTrace());
        if (state.decide(task, Outcome.TIMED_OUT, failure)) {
            settleElsewhere(task);
        }
        // Also if it was cancelled without an interrupt, since it holds its thread all the same.
        task.interrupt();
    }

    void settle(Task task) {
        Nesting nesting = Nesting.enter();
        try {
            if (nesting.settlements++ < MAX_SETTLING_DEPTH) {
                deliver(task);
                state.settled();
            } else {
                settleElsewhere(task);
            }
        } finally {
            nesting.settlements--;
            nesting.exit();
        }
    }

    /** What a refusal sets off does not follow from accepted work, so it gets no way into a draining pool. */
    void settleRefused(Task task) {
        deliver(task);
        state.settled();
    }

    void settleElsewhere(Task task) {
        host.handOff(() -> settle(task));
    }

    private void deliver(Task task) {
        Continuation continuation = task.continuation();
        if (continuation != null) {
            close(continuation);
        }
        try {
            task.settle(requireNonNull(task.outcome), task.result());
        } catch (Throwable failure) {
            reportFault("deliver a result", failure);
        }
    }

    private void close(Continuation continuation) {
        if (continuation.runDeadline != null) {
            continuation.runDeadline.cancel(false);
        }
        try {
            continuation.close();
        } catch (Throwable failure) {
            reportFault("clean up after a task", failure);
        }
    }

    private void recordTimes(Task task, long waitNanos, long runNanos) {
        try {
            task.ran(waitNanos, runNanos);
        } catch (Throwable failure) {
            reportFault("time a task", failure);
        }
    }

    private void reportFault(String activity, Throwable failure) {
        host.report("Pool " + settings.pool() + " failed to " + activity, failure);
    }
}
