package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.TaskRejectedException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** A task that records what happens to it. */
public class TestTask extends Task {

    final CompletableFuture<Thread> began = new CompletableFuture<>();
    final CompletableFuture<Outcome> settled = new CompletableFuture<>();
    final AtomicInteger runs = new AtomicInteger();
    final AtomicInteger settlements = new AtomicInteger();

    private final Kind kind;
    private final Callable<?> body;
    private final CompletableFuture<Void> gate = new CompletableFuture<>();

    /** With no body, it blocks until it is finished and ignores interrupts. */
    TestTask(Kind kind, Callable<?> body) {
        this.kind = kind;
        this.body = body == null ? gate::join : body;
    }

    public void finish() {
        gate.complete(null);
    }

    void fail() {
        gate.completeExceptionally(new IllegalStateException("failed on purpose"));
    }

    public Thread awaitStart() {
        return began.orTimeout(30, SECONDS).join();
    }

    public Outcome awaitOutcome() {
        return settled.orTimeout(30, SECONDS).join();
    }

    TaskRejectedException rejection() {
        return (TaskRejectedException) result();
    }

    @Override
    public Kind kind() {
        return kind;
    }

    @Override
    protected TaskInfo describe(boolean started) {
        return new TaskInfo("test", "Test#task", List.of(this), started);
    }

    @Override
    protected Object run(boolean borrowedThread) throws Exception {
        runs.incrementAndGet();
        began.complete(Thread.currentThread());
        return body.call();
    }

    @Override
    protected void ran(long waitNanos, long runNanos) {}

    @Override
    protected void settle(Outcome outcome, Object result) {
        settlements.incrementAndGet();
        settled.complete(outcome);
    }
}
