package dev.pooled.runtime.future;

import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.scheduler.Origin;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The circumstances in which an action was handed over to be run later.
 *
 * @param origin the task that did so, if any, in which case the action is follow-up work
 */
public record Attachment(TaskContext context, @Nullable Origin origin) {

    public static Attachment here(FuturePool pool) {
        return new Attachment(pool.captureContext(), CurrentThread.origin());
    }

    public <U> U get(Supplier<? extends U> code) {
        return CurrentThread.callStage(origin, () -> context.get(code));
    }

    public void run(Runnable code) {
        get(() -> {
            code.run();
            return true;
        });
    }
}
