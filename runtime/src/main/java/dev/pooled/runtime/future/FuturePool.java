package dev.pooled.runtime.future;

import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Engine;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** What futures need from the pool that made them. */
public interface FuturePool extends Executor {

    /** An executor that the application holds for a pool. */
    interface Facade {
        FuturePool futurePool();
    }

    /** Submits the task of one asynchronous stage, once its input is there. */
    @FunctionalInterface
    interface StageSubmitter {

        /** If the stage composes, its code returns another stage, which stands for the task's result. */
        void submit(Supplier<?> code, boolean composes, Promise promise);
    }

    Engine engine();

    /** Copies the current thread's context, and applies the pool's decorators. */
    TaskContext captureContext();

    /** Called on the thread that attaches an asynchronous stage. The task is named after the action. */
    StageSubmitter prepareStage(Object action, TaskContext context);
}
