package dev.pooled.runtime.pool;

import dev.pooled.Outcome;
import dev.pooled.TaskDecorator;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.Decoration;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.Task;
import dev.pooled.runtime.engine.TaskOptions;
import dev.pooled.runtime.future.FuturePool;
import dev.pooled.runtime.monitor.StallSampler;
import dev.pooled.runtime.report.FailureReports;
import dev.pooled.runtime.report.RecentFailures;
import dev.pooled.runtime.threads.CallbackThreads;
import dev.pooled.runtime.threads.ServiceThreads;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.Callable;

/** One pool, as the code that makes tasks for it sees it. */
public final class Dispatcher implements FuturePool {

    /** What all pools share. */
    public record Services(ServiceThreads threads, Contexts contexts, FailureReports failures) {}

    final TaskSite<Runnable> runnables;
    final TaskSite<Callable<?>> callables;
    final TaskSite<Bodies.Wrapped> suppliers;

    final TaskSite<Bodies.Part> parts;
    final TaskSite<FanOut<?, ?>> fanOuts;
    final RecentFailures recentFailures = new RecentFailures(Clock.systemUTC());

    /** Whether the keys of this pool are those of durable methods, which tasks in memory could not wait for. */
    final boolean hasDurableKeys;

    private final TaskSite<Runnable> bareRunnables;
    private final TaskSite<Bodies.Wrapped> stages;
    private final TaskSite<Bodies.Wrapped> composingStages;

    private final Engine engine;
    private final CallbackThreads callbackThreads;
    private final Services services;
    private final List<TaskDecorator> decorators;
    private final TaskTimer timer;
    private final LateFutures lateFutures;
    private final StallSampler stalls = new StallSampler();

    private volatile StoredRetries storedRetries = StoredRetries.NONE;

    /** The decorators come innermost first. */
    public Dispatcher(
            Engine engine,
            CallbackThreads callbackThreads,
            Services services,
            List<TaskDecorator> decorators,
            TaskTimer timer,
            boolean hasDurableKeys) {
        this.hasDurableKeys = hasDurableKeys;
        this.engine = engine;
        this.callbackThreads = callbackThreads;
        this.services = services;
        this.decorators = decorators;
        this.timer = timer;
        this.lateFutures =
                new LateFutures(services.threads(), services.threads().shared());
        this.runnables = executorSite(Task.Kind.RESULT, Bodies.RUNNABLE, false);
        this.callables = executorSite(Task.Kind.RESULT, Bodies.CALLABLE, false);
        this.suppliers = executorSite(Task.Kind.RESULT, Bodies.WRAPPED, false);
        this.parts = new TaskSite<>(this, Task.Kind.PART, Bodies.PART, true, false, timer);
        this.fanOuts = executorSite(Task.Kind.FAN_OUT, Bodies.FAN_OUT, false);
        this.bareRunnables = executorSite(Task.Kind.BARE, Bodies.RUNNABLE, false);
        this.stages = executorSite(Task.Kind.STAGE, Bodies.WRAPPED, false);
        this.composingStages = executorSite(Task.Kind.STAGE, Bodies.WRAPPED, true);
    }

    private <W> TaskSite<W> executorSite(Task.Kind kind, Body<W> body, boolean flattens) {
        return new TaskSite<>(this, kind, body, flattens, true, timer);
    }

    public <W> TaskSite<W> methodSite(Task.Kind kind, Body<W> body, TaskTimer methodTimer) {
        return new TaskSite<>(this, kind, body, kind == Task.Kind.RESULT, false, timer.and(methodTimer));
    }

    @Override
    public void execute(Runnable command) {
        execute(command, TaskOptions.DEFAULT);
    }

    void execute(Runnable command, TaskOptions options) {
        bareRunnables.newTask(command, options, null).submitOrThrow();
    }

    @Override
    public StageSubmitter prepareStage(Object action, TaskContext context) {
        return prepareStage(action, context, TaskOptions.DEFAULT);
    }

    StageSubmitter prepareStage(Object action, TaskContext context, TaskOptions options) {

        return (code, composes, promise) -> {
            Bodies.Wrapped work = new Bodies.Wrapped(code, action, code == action ? "get" : "apply");
            (composes ? composingStages : stages)
                    .newTask(work, options, promise, context)
                    .submit();
        };
    }

    @Override
    public Engine engine() {
        return engine;
    }

    @Override
    public TaskContext captureContext() {
        return contexts().capture(decorators.isEmpty() ? null : Decoration.by(decorators));
    }

    public Contexts contexts() {
        return services.contexts();
    }

    /** Has {@code awaitIdle} wait for these too. */
    public void awaitAlso(StoredRetries retries) {
        storedRetries = retries;
    }

    StoredRetries storedRetries() {
        return storedRetries;
    }

    public StallSampler stalls() {
        return stalls;
    }

    public ServiceThreads threads() {
        return services.threads();
    }

    /** Fires {@code TaskFailed} on a callback thread, for a thread that observers must not hold up. */
    public void announceLater(TaskInfo task, Throwable failure, TaskContext context) {
        if (failures().areObserved()) {
            runOnCallbackThread(() -> failures().report(task, failure, context, false));
        }
    }

    /** Lists a failed attempt that is not its task's last. */
    public void noteRetriedFailure(String signature, Outcome outcome, Throwable failure) {
        recentFailures.add(signature, outcome, failure, true);
    }

    /** The pool is not idle until the action has run. If too many are waiting already, it runs on this thread. */
    void runOnCallbackThread(Runnable action) {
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

    FailureReports failures() {
        return services.failures();
    }

    LateFutures lateFutures() {
        return lateFutures;
    }
}
