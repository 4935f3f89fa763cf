package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.base.Bounds;
import dev.pooled.runtime.base.Host;
import dev.pooled.runtime.scheduler.Continuation;
import dev.pooled.runtime.scheduler.Origin;
import dev.pooled.runtime.scheduler.Run;
import dev.pooled.runtime.scheduler.Scheduler;
import dev.pooled.runtime.scheduler.Task;
import dev.pooled.runtime.scheduler.Trait;
import dev.pooled.runtime.scheduler.Verdict;
import dev.pooled.runtime.scheduler.Worker;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs application code for an engine, with no lock held: the bodies of tasks, and the delivery of their outcomes. */
record Runner(Engine engine, Host host) {

    /** Runs a task that the current thread is waiting for, if that is a worker of this pool and no other is coming. */
    boolean help(Task task) {
        ThreadState thread = ThreadState.current();
        if (thread.engine != engine || thread.bodies >= Bounds.NESTED_BODIES) {
            return false;
        }
        Run run = new Run(task, thread.worker);
        return runIfStarted(run, thread, rules -> rules.admission.help(run)) == Verdict.RUN_HERE;
    }

    /** Takes a step that may start a run on the current thread, and if it does, runs the body. */
    Verdict runIfStarted(Run run, ThreadState thread, Function<Scheduler, Verdict> step) {
        try {
            givePrefetchedRunBack(thread);
            Verdict verdict = engine.update(step);
            if (verdict == Verdict.RUN_HERE) {
                runNested(run, thread);
                thread.runPostponed();
            }
            return verdict;
        } catch (Throwable error) {
            run.error = error;
            engine.fault = error;
            throw error;
        }
    }

    /** For a thread that is going to run other code first. */
    private void givePrefetchedRunBack(ThreadState thread) {
        Worker worker = thread.workerOf(engine);
        if (worker != null && worker.hasPrefetched()) {
            engine.change(rules -> rules.prefetch.reclaim(worker));
        }
    }

    /** Runs a body in the middle of whatever else the thread is doing. Neither gets the other's interrupts. */
    private void runNested(Run run, ThreadState thread) {
        Run outer = thread.innermost == null ? null : thread.innermost.run();
        thread.enter();
        boolean interrupted = thread.switchTo(null);
        thread.bodies++;
        try {
            if (runAndDeliver(run, thread)) {
                markDelivered(run.task);
            }
        } finally {
            thread.bodies--;
            thread.exit();
            thread.switchTo(outer);
            // On a thread that is not a pool's, an interrupt can only have been meant for the caller.
            if (interrupted || (thread.worker == null && run.ending().result() instanceof InterruptedException)) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Returns true if the thread has delivered the outcome, which it has yet to tell the scheduler. */
    boolean runAndDeliver(Run run, ThreadState thread) {
        Task task = run.task;
        do {
            runBody(run, thread);
        } while (task.canRepeat()
                && run.wasBriefSuccess()
                && engine.update(run, (rules, same) -> rules.execution.repeat(same)));
        boolean undecided = engine.update(run, (rules, same) -> rules.execution.finish(same));
        Run.Ending ending = run.ending();
        if (ending.result() instanceof Continuation continuation) {
            if (undecided) {
                follow(run, continuation);
            } else {
                close(continuation);
            }
        } else if (!undecided) {
            task.returnedLate();
        } else if (ending.isRetried()) {
            cleanUpAttempt(run, ending);
        } else if (wouldRunCallbacksInBody(task, thread)) {
            engine.change(rules -> rules.execution.handOff(task));
        } else {
            if (task.hasCallbacks()) {
                givePrefetchedRunBack(thread);
            }
            deliverHere(task, thread, ending.time(), !run.hasSlot);
            return true;
        }
        return false;
    }

    private void runBody(Run run, ThreadState thread) {
        Task task = run.task;
        if (task.outcome() != null || !task.isWanted()) {
            run.end(new Run.Ending(host.now(), Outcome.CANCELLED, null, Alarm.NEVER));
            return;
        }
        ThreadState.Frame outer = thread.innermost;
        Origin outerOrigin = thread.origin;
        boolean wasDelivering = thread.delivering;
        thread.switchTo(run);
        long beganAt = host.now();
        long waited = run.begin(beganAt);
        thread.innermost = new ThreadState.Frame(run, outer, outerOrigin);
        thread.origin = task.origin;
        thread.delivering = false;
        Object value = null;
        Throwable failure = null;
        try {
            value = task.run(!run.hasSlot);
        } catch (Throwable thrown) {
            failure = thrown;
        }
        thread.innermost = outer;
        thread.origin = outerOrigin;
        thread.delivering = wasDelivering;
        long endedAt = host.now();
        thread.switchTo(null);
        run.end(endingOf(task, endedAt, value, failure));
        try {
            if (task.isTimed()) {
                task.ran(waited, endedAt - beganAt);
            }
        } catch (Throwable fault) {
            engine.report("failed to time a task", fault);
        }
    }

    private Run.Ending endingOf(Task task, long now, @Nullable Object value, @Nullable Throwable failure) {
        return failure == null
                ? new Run.Ending(now, Outcome.SUCCEEDED, value, Alarm.NEVER)
                : failed(task, now, Outcome.FAILED, failure);
    }

    /** Decides whether another attempt follows a failed one, and when. */
    Run.Ending failed(Task task, long now, Outcome outcome, Throwable failure) {
        long retryAt = task.hasNextAttempt(failure)
                ? Math.min(Alarm.after(now, engine.retryDelay(task, failure)), Alarm.NEVER - 1)
                : Alarm.NEVER;
        return new Run.Ending(now, outcome, failure, retryAt);
    }

    /** Closes what a failed attempt has left behind, so that the next does not overlap with it. */
    void cleanUpAttempt(Run run, Run.Ending ending) {
        close(run.continuation());
        run.task.attemptFailed(ending.outcome(), (Throwable) requireNonNull(ending.result()));
        engine.change(rules -> rules.execution.cleanedUp(run.task));
    }

    private void follow(Run run, Continuation continuation) {
        try {
            continuation.whenDone((value, failure) -> endWithStage(run, value, failure));
        } catch (Throwable failure) {
            endWithStage(run, null, failure);
        }
    }

    private void endWithStage(Run run, @Nullable Object value, @Nullable Throwable failure) {
        try {
            Run.Ending ending = endingOf(run.task, host.now(), value, failure);
            if (!engine.update(rules -> rules.execution.endAttempt(run, ending))) {
                return;
            }
            if (ending.isRetried()) {
                cleanUpAttempt(run, ending);
            } else {
                deliver(run.task);
            }
        } catch (Throwable error) {
            run.task.error = error;
            engine.fault = error;
            throw error;
        }
    }

    /** Delivers the outcome of a task that the current thread has ended, or that was handed to it. */
    void deliver(Task task) {
        ThreadState thread = ThreadState.current();
        // Tasks that complete one another are delivered recursively, so a long chain goes on from a fresh stack.
        // Only a caller that is rejected has to learn of it at once.
        boolean callerWaits = task.outcome() == Outcome.REJECTED && !task.has(Trait.STAGE);
        boolean observedOnEventLoop =
                task.outcome() == Outcome.FAILED && task.hasFailureObservers() && !host.mayBlock();
        if (observedOnEventLoop
                || wouldRunCallbacksInBody(task, thread)
                || (thread.deliveries >= Bounds.NESTED_DELIVERIES && !callerWaits)) {
            engine.change(rules -> rules.execution.handOff(task));
            return;
        }
        thread.enter();
        thread.deliveries++;
        thread.isCallbackThread |= task.isHandedOff();
        try {
            deliverHere(task, thread, host.now(), !task.isHandedOff());
        } finally {
            thread.deliveries--;
            thread.exit();
        }
        markDelivered(task);
    }

    /** Callbacks may be another caller's code. They must not hold the body up, nor see what it keeps in thread locals of its own. */
    private static boolean wouldRunCallbacksInBody(Task task, ThreadState thread) {
        return thread.innermost != null
                && task.outcome() != Outcome.CANCELLED
                && task.outcome() != Outcome.REJECTED
                && task.hasCallbacks();
    }

    private void markDelivered(Task task) {
        engine.update(task, (rules, same) -> rules.execution.delivered(same));
    }

    private void deliverHere(Task task, ThreadState thread, long now, boolean borrowedThread) {
        Outcome outcome = requireNonNull(task.outcome());
        Origin outer = thread.origin;
        boolean wasDelivering = thread.delivering;
        task.beginDelivery(now);
        try {
            // What a rejection sets off does not follow from accepted work.
            thread.origin = outcome == Outcome.REJECTED ? outer : task.origin;
            thread.delivering = true;
            Run run = task.latestRun();
            close(run == null ? null : run.continuation());
            boolean nobodyIsTold = outcome == Outcome.DISCARDED && task.has(Trait.NO_RESULT);
            task.deliver(outcome, nobodyIsTold ? null : engine.resultOf(task), borrowedThread);
        } catch (Throwable failure) {
            // With more memory or a fresh stack, a second try will succeed. A callback thread had the fresh stack.
            if (failure instanceof VirtualMachineError
                    && !(failure instanceof StackOverflowError && task.isHandedOff())) {
                throw failure;
            }
            engine.report("failed to deliver a result", failure);
        } finally {
            thread.origin = outer;
            thread.delivering = wasDelivering;
        }
    }

    private void close(@Nullable Continuation continuation) {
        try {
            if (continuation != null) {
                continuation.close();
            }
        } catch (Throwable failure) {
            engine.report("failed to clean up after a task", failure);
        }
    }
}
