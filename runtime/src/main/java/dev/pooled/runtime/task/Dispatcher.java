package dev.pooled.runtime.task;

import dev.pooled.RejectionHandler;
import dev.pooled.TaskDecorator;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.engine.Admission;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.Task;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One pool, as the code that makes tasks for it sees it. */
public final class Dispatcher implements Executor {

    final Engine engine;
    final Admission admission;
    final FailureReports failures;
    final StallSampler stalls = new StallSampler();

    final TaskSite<Runnable> runnables;
    final TaskSite<Callable<?>> callables;
    final TaskSite<Bodies.Wrapped> suppliers;

    private final Contexts contexts;
    private final List<TaskDecorator> decorators;
    private final TaskTimer timer;
    private final TaskSite<Runnable> bareRunnables;
    private final TaskSite<Bodies.Wrapped> stages;
    private final TaskSite<Bodies.Wrapped> composingStages;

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
        this.runnables = new TaskSite<>(this, Task.Kind.RESULT, Bodies.RUNNABLE, false, timer);
        this.callables = new TaskSite<>(this, Task.Kind.RESULT, Bodies.CALLABLE, false, timer);
        this.suppliers = new TaskSite<>(this, Task.Kind.RESULT, Bodies.WRAPPED, false, timer);
        this.bareRunnables = new TaskSite<>(this, Task.Kind.BARE, Bodies.RUNNABLE, false, timer);
        this.stages = new TaskSite<>(this, Task.Kind.STAGE, Bodies.WRAPPED, false, timer);
        this.composingStages = new TaskSite<>(this, Task.Kind.STAGE, Bodies.WRAPPED, true, timer);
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
        bareRunnables.newTask(command, null).submitOrThrow();
    }

    public <W> TaskSite<W> methodSite(Task.Kind kind, Body<W> body, TaskTimer methodTimer) {
        return new TaskSite<>(this, kind, body, kind == Task.Kind.RESULT, timer.and(methodTimer));
    }

    TaskSite<Bodies.Wrapped> stageSite(boolean composes) {
        return composes ? composingStages : stages;
    }

    /** Lets code that runs on other threads, in the scope of a task that has begun, submit during the drain. */
    public void expectDrain() {
        contexts.runner()
                .expectDrain(engine.startedTasks().stream()
                        .map(task -> ((PoolTask<?>) task).scope())
                        .filter(Objects::nonNull));
    }

    /** Runs the decorators, on the calling thread. Null if the pool has none. */
    public @Nullable Decoration decorate() {
        return decorators.isEmpty() ? null : Decoration.by(decorators);
    }

    public <T> PoolFuture<T> newFuture() {
        return new PoolFuture<>(this);
    }
}
