package dev.pooled.runtime.future;

import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.scheduler.Traits;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** What futures need from a pool, or from a view of one. */
public interface FuturePool extends Executor {

    Engine engine();

    Contexts contexts();

    /** Copies the current thread's context, and applies the pool's decorators. */
    TaskContext captureContext();

    /** Logs the failure of a synchronous stage later, unless the returned action is run before then. */
    Runnable logUnlessRead(Object action, Throwable failure, TaskContext context);

    /** Makes the task of an asynchronous stage. It runs the code, and is named after the application's action. */
    Producer newStage(Traits traits, TaskContext context, Supplier<?> code, Object action, Promise promise);
}
