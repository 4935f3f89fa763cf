package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;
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

    /** Queued tasks expire in any step of the scheduler, and the last step sets the alarm for what is left. */
    void enforce() {
        Task task;
        for (int i = 0; i < BATCH && (task = engine.update(Scheduler::firstOverdue)) != null; i++) {
            timeOut(task);
        }
        Run run;
        for (int i = 0; i < BATCH && (run = engine.update(Scheduler::takeOverdueRun)) != null; i++) {
            run.interrupt();
        }
        handOff(BATCH);
    }

    private void timeOut(Task task) {
        TimeoutException failure = new TimeoutException(task.describe(true) + " was not finished after "
                + NANOSECONDS.toMillis(settings.runTimeout()) + " ms. Raise "
                + EngineSettings.keyPrefix(settings.pool()) + "run-timeout if it needs longer.");
        Run run = task.run;
        boolean inBody = run != null && task.continuation == null;
        failure.setStackTrace(inBody ? requireNonNull(run).thread.thread.getStackTrace() : new StackTraceElement[0]);
        engine.update(scheduler -> scheduler.end(task, Outcome.TIMED_OUT, failure, TaskState.UNDELIVERED));
    }

    void handOff(int limit) {
        Task task;
        for (int i = 0; i < limit && (task = engine.update(Scheduler::takeUndelivered)) != null; i++) {
            Task handed = task;
            try {
                handed.handedOff();
                callbackThreads.execute(() -> deliver(handed));
            } catch (Throwable error) {
                handed.error = error;
                engine.damaged = true;
                throw error;
            }
        }
    }

    private void deliver(Task task) {
        try {
            runner.deliver(task);
        } catch (Throwable error) {
            task.error = error;
            engine.damaged = true;
            engine.recoverSoon();
        }
    }
}
