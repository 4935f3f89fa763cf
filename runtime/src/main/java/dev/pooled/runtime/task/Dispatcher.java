package dev.pooled.runtime.task;

import dev.pooled.RejectionHandler;
import dev.pooled.TaskDecorator;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.engine.Admission;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.Task;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One pool, as the code that makes tasks for it sees it. */
public final class Dispatcher implements Executor {

    final Engine engine;
    final Admission admission;
    final FailureReports failures;
    final StallSampler stalls = new StallSampler();

    private final Contexts contexts;
    private final List<TaskDecorator> decorators;
    private final TaskTimer timer;
    private final TaskSite bareSite;
    private final TaskSite resultSite;
    private final TaskSite stageSite;
    private final TaskSite composingStageSite;

    /** The decorators come innermost first. */
    public Dispatcher(
            Engine engine,
            RejectionHandler handler,
            Contexts contexts,
            List<TaskDecorator> decorators,
            FailureReports failures,
            TaskTimer timer) {
        this.engine = engine;
        this.admission = new Admission(engine, handler);
        this.contexts = contexts;
        this.decorators = decorators;
        this.failures = failures;
        this.timer = timer;
        this.bareSite = new TaskSite(this, Task.Kind.BARE, null, false, timer);
        this.resultSite = new TaskSite(this, Task.Kind.RESULT, null, false, timer);
        this.stageSite = new TaskSite(this, Task.Kind.STAGE, null, false, timer);
        this.composingStageSite = new TaskSite(this, Task.Kind.STAGE, null, true, timer);
    }

    public Engine engine() {
        return engine;
    }

    public StallSampler stalls() {
        return stalls;
    }

    public Contexts contexts() {
        return contexts;
    }

    @Override
    public void execute(Runnable command) {
        newTask(bareSite, Bodies.of(command, null), null).submitOrThrow();
    }

    <T> PoolFuture<T> submit(Body body) {
        PoolFuture<T> future = newFuture();
        newTask(resultSite, body, future).submitOrThrow();
        return future;
    }

    public TaskSite methodSite(Task.Kind kind, String name, TaskTimer methodTimer) {
        return new TaskSite(this, kind, name, kind == Task.Kind.RESULT, timer.and(methodTimer));
    }

    TaskSite stageSite(boolean composes) {
        return composes ? composingStageSite : stageSite;
    }

    /** Lets code that runs on other threads, in the scope of a task that has begun, submit during the drain. */
    public void expectDrain() {
        contexts.expectDrain(engine.startedTasks().stream()
                .map(task -> ((PoolTask) task).scope())
                .filter(Objects::nonNull));
    }

    /** Runs the decorators, on the calling thread. Null if the pool has none. */
    public @Nullable Decoration decorate() {
        return decorators.isEmpty() ? null : Decoration.by(decorators);
    }

    public <T> PoolFuture<T> newFuture() {
        return new PoolFuture<>(this);
    }

    /** Makes a task that has the current thread's context. */
    public PoolTask newTask(TaskSite site, Body body, @Nullable PoolFuture<?> future) {
        return new PoolTask(site, body, contexts.capture(), decorate(), future);
    }
}
