package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.Outcome;
import dev.pooled.runtime.scheduler.EngineSettings;
import dev.pooled.runtime.scheduler.Run;
import dev.pooled.runtime.scheduler.Task;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;

/** What the timer's thread does for a pool: it ends overdue tasks, and passes outcomes on to callback threads. */
record Deadlines(Engine engine, Runner runner, Executor callbackThreads) {

    /** After this many tasks, the deadlines of other pools get their turn. */
    private static final int BATCH = 256;

    /** Queued tasks expire and retries fall due in any step of the scheduler, and the last step sets the alarm for what is left. */
    void enforce() {
        Run run;
        for (int i = 0; i < BATCH && (run = engine.update(rules -> rules.execution.firstOverdue())) != null; i++) {
            timeOut(run);
        }
        for (int i = 0; i < BATCH && (run = engine.update(rules -> rules.execution.takeOverdueRun())) != null; i++) {
            run.interrupt();
        }
        handOff(BATCH);
    }

    private void timeOut(Run run) {
        if (!run.task.acceptsTimeout()) {
            engine.change(rules -> rules.execution.restartTimeout(run));
            return;
        }
        TimeoutException failure = new TimeoutException(run.task.describe(true) + " was not finished after "
                + NANOSECONDS.toMillis(engine.settings.runTimeout()) + " ms. Raise "
                + EngineSettings.keyPrefix(engine.pool()) + "run-timeout if it needs longer.");
        failure.setStackTrace(run.continuation() == null ? run.thread.getStackTrace() : new StackTraceElement[0]);
        Run.Ending ending = runner.failed(run.task, engine.host.now(), Outcome.TIMED_OUT, failure);
        if (engine.update(rules -> rules.execution.endAttempt(run, ending)) && ending.isRetried()) {
            onCallbackThread(run.task, () -> runner.cleanUpAttempt(run, ending));
        }
    }

    void handOff(int limit) {
        Task task;
        for (int i = 0; i < limit && (task = engine.update(rules -> rules.execution.takeUndelivered())) != null; i++) {
            Task handed = task;
            onCallbackThread(handed, () -> runner.deliver(handed));
        }
    }

    private void onCallbackThread(Task task, Runnable duty) {
        try {
            if (task.outcome() != null) {
                task.handedOff();
            }
            callbackThreads.execute(() -> carryOut(task, duty));
        } catch (Throwable error) {
            task.error = error;
            engine.fault = error;
            throw error;
        }
    }

    private void carryOut(Task task, Runnable duty) {
        try {
            duty.run();
        } catch (Throwable error) {
            task.error = error;
            engine.fault = error;
            engine.recoverSoon();
        }
    }
}
