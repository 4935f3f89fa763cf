package dev.pooled.runtime.pool;

import dev.pooled.Outcome;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.scheduler.Traits;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Work that was given to a pool as an executor, or the action of an asynchronous stage. */
final class ExecutorTask extends Submission {

    private final Callable<?> code;
    private final Object action;
    private final String method;

    /** The code runs that method of the application's action, which the task is named after. */
    ExecutorTask(
            AbstractPoolExecutor executor,
            Traits traits,
            TaskContext context,
            Callable<?> code,
            Object action,
            String method) {
        super(executor.pool(), traits, executor.options, context);
        this.code = code;
        this.action = action;
        this.method = method;
    }

    @Override
    protected @Nullable Object call() throws Exception {
        return code.call();
    }

    @Override
    public String name() {
        return nameOf(action, method);
    }

    /** Names a lambda after the class that it is written in. */
    static String nameOf(Object action, String method) {
        String className = action.getClass().getName();
        int lambda = className.indexOf("$$Lambda");
        String written = lambda < 0 ? className : className.substring(0, lambda);
        return written.substring(written.lastIndexOf('.') + 1) + "#" + (lambda < 0 ? method : "lambda");
    }

    /** Someone may be waiting on a runnable that is a future too, such as a {@code FutureTask}. */
    @Override
    protected void ended(Outcome outcome, @Nullable Object result) {
        boolean givenUp = outcome != Outcome.SUCCEEDED && outcome != Outcome.REJECTED && outcome != Outcome.CANCELLED;
        if (givenUp && action instanceof Runnable && action instanceof Future<?> hidden) {
            hidden.cancel(false);
        }
    }
}
