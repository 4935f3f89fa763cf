package dev.pooled.runtime.pool;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.future.PoolFuture;
import dev.pooled.runtime.report.FailureReports;
import dev.pooled.runtime.report.RecentFailures;
import dev.pooled.runtime.scheduler.Trait;
import dev.pooled.runtime.threads.CallbackThreads;
import dev.pooled.runtime.threads.ServiceThreads;
import java.time.Clock;
import org.jspecify.annotations.Nullable;

/** The one place that tells how a pool's tasks have fared: to meters, listings, the log and the observers of {@code TaskFailed}. */
public final class Outcomes {

    final LateFutures lateFutures;

    private final Engine engine;
    private final TaskTimer timer;
    private final FailureReports reports;
    private final CallbackThreads callbackThreads;
    private final RecentFailures recent = new RecentFailures(Clock.systemUTC());

    public Outcomes(
            Engine engine,
            TaskTimer timer,
            FailureReports reports,
            CallbackThreads callbackThreads,
            ServiceThreads threads) {
        this.engine = engine;
        this.timer = timer;
        this.reports = reports;
        this.callbackThreads = callbackThreads;
        this.lateFutures = new LateFutures(threads, threads.shared());
    }

    void ran(Submission task, long waitNanos, long runNanos) {
        timer.record(waitNanos, runNanos);
        task.methodTimer().record(waitNanos, runNanos);
    }

    /** Lists a failed attempt that is not its task's last. */
    public void attemptFailed(String signature, Outcome outcome, Throwable failure) {
        recent.add(signature, outcome, failure, true);
    }

    /** Reports a task that has not succeeded. There is no failure if it was cancelled, or was {@code void} and discarded. */
    void ended(Submission task, Outcome outcome, @Nullable Throwable failure) {
        if (task.isCounted()) {
            task.methodTimer().ended(outcome);
            if (outcome != Outcome.CANCELLED) {
                recent.add(task.signature(), outcome, failure, false);
            }
        }
        // An external task has failed for good only when its submitter has recorded that, and calls announceLater.
        if (failure != null && !task.has(Trait.EXTERNAL)) {
            announce(task, outcome, failure);
        }
    }

    private void announce(Submission task, Outcome outcome, Throwable failure) {
        boolean failed =
                switch (outcome) {
                    case FAILED, TIMED_OUT, EXPIRED -> true;
                    case REJECTED -> task.rejectionGoesTo == Submission.Recipient.NOBODY;
                    default -> false;
                };
        PoolFuture<?> future = task.future();
        boolean isRejectedFuture = outcome == Outcome.REJECTED && task.rejectionGoesTo == Submission.Recipient.FUTURE;
        if (future != null && (failed || isRejectedFuture)) {
            expectReader(task, future, failure);
        }
        // An item's failure is that of its fan-out's future too.
        boolean hasNoFuture = future == null && !task.has(Trait.IS_ITEM);
        if (failed && (hasNoFuture || task.hasFailureObservers())) {
            lateFutures.watch(task);
            reports.report(task.describe(false), failure, task.context().undecorated(), hasNoFuture);
        }
    }

    private void expectReader(Submission task, PoolFuture<?> future, Throwable failure) {
        if (future.hasResult() && !task.wasSettledEarly()) {
            // Something else has completed the future, as orTimeout does, so no reader can get this failure.
            logUnlessRead(task.describe(false), failure, task.context());
        } else if (!future.hasReader()) {
            future.whenRead(logUnlessRead(task.describe(false), failure, task.context()));
        }
    }

    /** Fires {@code TaskFailed} on a callback thread, for a thread that observers must not hold up. */
    public void announceLater(Submission task, Throwable failure) {
        if (areObserved()) {
            runOnCallbackThread(() -> reports.report(task.describe(true), failure, task.context(), false));
        }
    }

    Runnable logUnlessRead(TaskInfo what, Throwable failure, TaskContext context) {
        return reports.logUnlessRead(what, failure, context.mdc());
    }

    boolean areObserved() {
        return reports.areObserved();
    }

    RecentFailures recentFailures() {
        return recent;
    }

    /** The pool is not idle until the action has run. If too many are waiting already, it runs on this thread. */
    public void runOnCallbackThread(Runnable action) {
        Runnable release = engine.keepBusy();
        Runnable counted = () -> {
            try {
                action.run();
            } finally {
                release.run();
            }
        };
        if (!callbackThreads.offer(counted)) {
            counted.run();
        }
    }
}
