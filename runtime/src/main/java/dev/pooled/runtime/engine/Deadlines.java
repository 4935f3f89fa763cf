package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.Outcome;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;

/** What the timer's thread does for a pool: it ends overdue tasks, and passes outcomes on to callback threads. */
final class Deadlines {

    /** After this many tasks, the deadlines of other pools get their turn. */
    private static final int BATCH = 256;

    private final Engine engine;
    private final EngineSettings settings;
    private final Runner runner;
    private final Executor callbackThreads;

    Deadlines(Engine engine, EngineSettings settings, Runner runner, Executor callbackThreads) {
        this.engine = engine;
        this.settings = settings;
        this.runner = runner;
        this.callbackThreads = callbackThreads;
    }

    /** Queued tasks expire and retries fall due in any step of the scheduler, and the last step sets the alarm for what is left. */
    void enforce() {
        Run run;
        for (int i = 0; i < BATCH && (run = engine.update(Scheduler::firstOverdue)) != null; i++) {
            timeOut(run);
        }
        for (int i = 0; i < BATCH && (run = engine.update(Scheduler::takeOverdueRun)) != null; i++) {
            run.interrupt();
        }
        handOff(BATCH);
    }

    private void timeOut(Run run) {
        Task task = run.task;
        TimeoutException failure = new TimeoutException(task.describe(true) + " was not finished after "
                + NANOSECONDS.toMillis(settings.runTimeout()) + " ms. Raise "
                + EngineSettings.keyPrefix(settings.pool()) + "run-timeout if it needs longer.");
        failure.setStackTrace(task.continuation == null ? run.thread.thread.getStackTrace() : new StackTraceElement[0]);
        long retryAt = runner.retryTime(task, failure);
        boolean ended = engine.update(
                scheduler -> scheduler.endAttempt(run, Outcome.TIMED_OUT, failure, retryAt, TaskState.UNDELIVERED));
        if (ended && retryAt != Alarm.NEVER) {
            onCallbackThread(task, () -> runner.cleanUpAttempt(task, Outcome.TIMED_OUT, failure));
        }
    }

    void handOff(int limit) {
        Task task;
        for (int i = 0; i < limit && (task = engine.update(Scheduler::takeUndelivered)) != null; i++) {
            Task handed = task;
            onCallbackThread(handed, () -> runner.deliver(handed));
        }
    }

    private void onCallbackThread(Task task, Runnable duty) {
        try {
            if (task.outcome != null) {
                task.handedOff();
            }
            callbackThreads.execute(() -> carryOut(task, duty));
        } catch (Throwable error) {
            task.error = error;
            engine.damaged = true;
            throw error;
        }
    }

    private void carryOut(Task task, Runnable duty) {
        try {
            duty.run();
        } catch (Throwable error) {
            task.error = error;
            engine.damaged = true;
            engine.recoverSoon();
        }
    }
}
