package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.scheduler.Task;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Traits;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/** A task that records what happens to it. */
public class TestTask extends Task {

    final CompletableFuture<Thread> began = new CompletableFuture<>();
    final CompletableFuture<Outcome> settled = new CompletableFuture<>();

    private final Callable<?> body;
    private final CompletableFuture<Void> gate = new CompletableFuture<>();
    private volatile Object delivered;

    /** With no body, it blocks until it is finished and ignores interrupts. */
    TestTask(Traits kind, Callable<?> body) {
        this(kind, TaskOptions.DEFAULT, body);
    }

    TestTask(Traits kind, TaskOptions options, Callable<?> body) {
        super(kind, options);
        this.body = body == null ? gate::join : body;
    }

    public void finish() {
        gate.complete(null);
    }

    public Thread awaitStart() {
        return began.orTimeout(30, SECONDS).join();
    }

    public Outcome awaitOutcome() {
        return settled.orTimeout(30, SECONDS).join();
    }

    Object result() {
        return delivered;
    }

    TaskRejectedException rejection() {
        return (TaskRejectedException) result();
    }

    @Override
    public TaskInfo describe(boolean started) {
        return new TaskInfo("test", "Test#task", List.of(this), started);
    }

    @Override
    public Object run(boolean borrowedThread) throws Exception {

        began.complete(Thread.currentThread());
        return body.call();
    }

    @Override
    public void ran(long waitNanos, long runNanos) {}

    @Override
    public void deliver(Outcome outcome, Object result, boolean borrowedThread) {
        delivered = result;
        settled.complete(outcome);
    }

    @Override
    public boolean hasNextAttempt(Throwable failure) {
        return attempt() < options().attempts();
    }
}
