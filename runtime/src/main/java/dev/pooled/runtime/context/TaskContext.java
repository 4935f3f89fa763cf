package dev.pooled.runtime.context;

import dev.pooled.runtime.base.Failures;
import java.util.Map;
import java.util.function.Supplier;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a caller's context, which can be put on any thread, any number of times, and is always taken off again.
 *
 * @param carried all but the MDC and the decoration, outermost first
 * @param decoration null if the pool has no decorators
 */
@SuppressWarnings("ArrayRecordComponent")
public record TaskContext(
        ContextRunner runner,
        Map<String, Object> mdc,
        ThreadContextSnapshot[] carried,
        @Nullable Decoration decoration) {

    /** Runs code, in a new request scope, on a thread that gets its own context back afterwards. */
    @SuppressWarnings({"unchecked", "NullAway"})
    public <T extends @Nullable Object> T get(Supplier<T> code) {
        try {
            return (T) runner.runOnBorrowedThread(
                    mdc, carried, scope -> decoration == null ? code.get() : decoration.around(code::get));
        } catch (Exception e) {
            throw Failures.rethrow(e);
        }
    }

    /** For what is no work of the task's, since decorators may count or time that. */
    public TaskContext undecorated() {
        return new TaskContext(runner, mdc, carried, null);
    }

    public TaskContext withMdc(Map<String, Object> entries) {
        return new TaskContext(runner, entries, carried, decoration);
    }

    public void run(Runnable code) {
        get(() -> {
            code.run();
            return true;
        });
    }

    /** Ends a scope that outlived its body. Its beans are destroyed inside this context, as they were created. */
    public void destroy(TaskScope scope) {
        try {
            runner.destroy(mdc, carried, scope);
        } catch (Exception e) {
            throw Failures.rethrow(e);
        }
    }
}
