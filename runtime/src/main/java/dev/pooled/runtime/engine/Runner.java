package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.runtime.engine.Admission.Verdict;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs application code for an engine, with no lock held: the bodies of tasks, and the delivery of their outcomes. */
final class Runner {

    private final Engine engine;
    private final String pool;
    private final Host host;

    Runner(Engine engine, EngineSettings settings, Host host) {
        this.engine = engine;
        this.pool = settings.pool();
        this.host = host;
    }

    /** Runs a body that has a slot. Returns true if the worker has delivered the outcome, which it has yet to report. */
    boolean runOnWorker(Run run) {
        try {
            return runAndDeliver(run);
        } catch (Throwable error) {
            run.error = error;
            throw error;
        }
    }

    /** Runs a task that the current thread is waiting for, if that is a worker of this pool and no other is coming. */
    boolean help(Task task) {
        ThreadState thread = ThreadState.current();
        Worker worker = ThreadState.workerOf(thread, engine);
        if (thread == null || worker == null || thread.bodies >= Bounds.NESTED_BODIES) {
            return false;
        }
        Run run = new Run(task, thread, false);
        return runIfStarted(run, scheduler -> scheduler.admission.help(run, worker)) == Verdict.RUN_HERE;
    }

    /** Takes a step that may start a run on the current thread, and if it does, runs the body. */
    Verdict runIfStarted(Run run, Function<Scheduler, Verdict> step) {
        try {
            givePrefetchedRunBack(run.thread);
            Verdict verdict = engine.update(step);
            if (verdict == Verdict.RUN_HERE) {
                runNested(run);
                run.thread.runPostponed();
            }
            return verdict;
        } catch (Throwable error) {
            run.error = error;
            engine.damaged = true;
            throw error;
        }
    }

    /** For a thread that is going to run other code first. */
    private void givePrefetchedRunBack(ThreadState thread) {
        Worker worker = ThreadState.workerOf(thread, engine);
        if (worker != null && worker.prefetched.get() != null) {
            engine.change(scheduler -> scheduler.prefetch.reclaim(worker));
        }
    }

    /** Runs a body in the middle of whatever else the thread is doing. Neither gets the other's interrupts. */
    private void runNested(Run run) {
        ThreadState thread = run.thread;
        Run outer = thread.currentRun();
        thread.enter();
        boolean interrupted = thread.switchTo(null);
        thread.bodies++;
        try {
            if (runAndDeliver(run)) {
                engine.update(run.task, Runner::markDelivered);
            }
        } finally {
            thread.bodies--;
            thread.exit();
            thread.switchTo(outer);
            // On a thread that is not a pool's, an interrupt can only have been meant for the caller.
            if (interrupted || (thread.worker == null && run.result instanceof InterruptedException)) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean runAndDeliver(Run run) {
        Task task = run.task;
        do {
            runBody(run);
        } while (task.canRepeat() && run.wasBriefSuccess() && engine.update(run, Scheduler::repeat));
        run.mayPrefetch = Prefetch.isAllowedAfter(run);
        boolean undecided = engine.update(run, Scheduler::finish);
        if (run.result instanceof Continuation continuation) {
            if (undecided) {
                follow(run, continuation);
            } else {
                close(continuation);
            }
            return false;
        }
        if (!undecided) {
            task.returnedLate();
        } else if (run.retryAt != Alarm.NEVER) {
            cleanUpAttempt(task, run.outcome, (Throwable) requireNonNull(run.result));
        } else {
            if (run.mayPrefetch && task.hasCallbacks()) {
                givePrefetchedRunBack(run.thread);
            }
            deliverHere(task, run.thread, run.endedAt);
            return true;
        }
        return false;
    }

    /** When to try a task again after a failure, or {@link Alarm#NEVER}. */
    long retryTime(Task task, Throwable failure) {
        task.failing(failure);
        int failed = task.failedAttempts + 1;
        if (failed >= task.options().attempts() || !task.isRetriable(failure)) {
            return Alarm.NEVER;
        }
        return Math.min(Alarm.after(host.now(), engine.retryDelay(task, failure)), Alarm.NEVER - 1);
    }

    /** Closes what a failed attempt has left behind, so that the next does not overlap with it. */
    void cleanUpAttempt(Task task, Outcome outcome, Throwable failure) {
        if (task.continuation != null) {
            close(task.continuation);
        }
        task.attemptFailed(outcome, failure);
        engine.change(scheduler -> scheduler.cleanedUp(task));
    }

    private void runBody(Run run) {
        Task task = run.task;
        ThreadState thread = run.thread;
        if (task.outcome != null || !task.isWanted()) {
            run.outcome = Outcome.CANCELLED;
            run.endedAt = host.now();
            return;
        }
        Origin outer = thread.origin;
        thread.switchTo(run);
        long beganAt = host.now();
        run.beganAt = beganAt;
        thread.origin = task.origin;
        run.outer = thread.innermost;
        thread.innermost = run;
        try {
            run.result = task.run(!run.hasSlot);
            run.outcome = Outcome.SUCCEEDED;
        } catch (Throwable failure) {
            run.result = failure;
            run.outcome = Outcome.FAILED;
        }
        thread.innermost = run.outer;
        thread.origin = outer;
        run.endedAt = host.now();
        thread.switchTo(null);
        if (run.outcome == Outcome.FAILED && run.result instanceof Throwable failure) {
            run.retryAt = retryTime(task, failure);
        }
        try {
            if (task.isTimed()) {
                task.ran(beganAt - task.submittedAt, run.endedAt - beganAt);
            }
        } catch (Throwable failure) {
            reportFault("time a task", failure);
        }
    }

    private void follow(Run run, Continuation continuation) {
        try {
            continuation.whenDone((value, failure) -> endWithStage(run, value, failure));
        } catch (Throwable failure) {
            endWithStage(run, null, failure);
        }
    }

    private void endWithStage(Run run, @Nullable Object value, @Nullable Throwable failure) {
        Task task = run.task;
        try {
            Outcome outcome = failure == null ? Outcome.SUCCEEDED : Outcome.FAILED;
            Object result = failure == null ? value : failure;
            long retryAt = failure == null ? Alarm.NEVER : retryTime(task, failure);
            if (!engine.update(scheduler -> scheduler.endAttempt(run, outcome, result, retryAt, TaskState.ENDED))) {
                return;
            }
            if (retryAt == Alarm.NEVER) {
                deliver(task);
            } else {
                cleanUpAttempt(task, outcome, requireNonNull(failure));
            }
        } catch (Throwable error) {
            task.error = error;
            engine.damaged = true;
            throw error;
        }
    }

    /** Delivers the outcome of a task that the current thread has ended, or that was handed to it. */
    void deliver(Task task) {
        ThreadState thread = ThreadState.currentOrNew();
        // Tasks that complete one another are delivered recursively, so a long chain goes on from a fresh stack.
        // Only a caller that is rejected has to learn of it at once.
        boolean callerWaits = task.outcome == Outcome.REJECTED && task.kind() != Task.Kind.STAGE;
        boolean observedOnEventLoop = task.outcome == Outcome.FAILED && task.hasFailureObservers() && !host.mayBlock();
        if (observedOnEventLoop || (thread.deliveries >= Bounds.NESTED_DELIVERIES && !callerWaits)) {
            engine.change(scheduler -> scheduler.handOff(task));
            return;
        }
        thread.enter();
        thread.deliveries++;
        try {
            deliverHere(task, thread, host.now());
        } finally {
            thread.deliveries--;
            thread.exit();
        }
        engine.update(task, Runner::markDelivered);
    }

    private static boolean markDelivered(Scheduler scheduler, Task task) {
        scheduler.delivered(task);
        return true;
    }

    private void deliverHere(Task task, ThreadState thread, long now) {
        Outcome outcome = requireNonNull(task.outcome);
        Origin outer = thread.origin;
        task.deliveryBeganAt = now;
        task.deliverer = thread.thread;
        try {
            // What a rejection sets off does not follow from accepted work.
            thread.origin = outcome == Outcome.REJECTED ? outer : task.origin;
            if (task.continuation != null) {
                close(task.continuation);
            }
            boolean nobodyIsTold = outcome == Outcome.DISCARDED && task.kind() == Task.Kind.VOID;
            task.deliver(outcome, nobodyIsTold ? null : engine.resultOf(task));
        } catch (VirtualMachineError error) {
            // With more memory or a fresh stack, a second try will succeed. A callback thread had the fresh stack.
            if (!(error instanceof StackOverflowError && task.state == TaskState.HANDED_OFF)) {
                throw error;
            }
            reportFault("deliver a result", error);
        } catch (Throwable failure) {
            reportFault("deliver a result", failure);
        } finally {
            thread.origin = outer;
        }
    }

    private void close(Continuation continuation) {
        try {
            continuation.close();
        } catch (Throwable failure) {
            reportFault("clean up after a task", failure);
        }
    }

    private void reportFault(String activity, Throwable failure) {
        host.report("Pool " + pool + " failed to " + activity, failure);
    }
}
