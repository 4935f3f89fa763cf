package dev.pooled.runtime.future;

import dev.pooled.runtime.context.TaskContext;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** An executor that is a pool, or a view of one, and so can run an asynchronous stage as a task. */
public interface StageExecutor extends Executor {

    /** Submits the task of one asynchronous stage, once its input is there. */
    @FunctionalInterface
    interface StageSubmitter {

        /** If the stage composes, its code returns another stage, which stands for the task's result. */
        void submit(Supplier<?> code, boolean composes, Promise promise);
    }

    /** Copies the current thread's context, and applies the pool's decorators. */
    TaskContext captureContext();

    /** Called on the thread that attaches an asynchronous stage. The task is named after the action. */
    StageSubmitter prepareStage(Object action, TaskContext context);
}
