package dev.pooled.runtime.durable;

import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.Transactions;
import dev.pooled.runtime.invoke.Call;
import dev.pooled.runtime.invoke.PooledMethod;
import dev.pooled.runtime.pool.Submission;
import io.quarkus.runtime.BlockingOperationControl;
import jakarta.interceptor.InvocationContext;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a call of a durable method does: it adds a row, in the caller's transaction. */
record Storing(DurableMethod method, TaskTable table, Claimer claimer, Clock clock) implements PooledMethod {

    @Override
    public @Nullable Object call(InvocationContext invocation) throws Exception {
        Submission<?> resuming = method.takeResumingTask();
        if (resuming != null) {
            return Call.proceed(invocation, resuming);
        }
        if (!BlockingOperationControl.isBlockingAllowed()) {
            throw new TaskRejectedException(
                    method.entry.pool(),
                    TaskRejectedException.Reason.EVENT_LOOP,
                    method.id()
                            + " is durable, and an event loop may not wait for the database. Call it from a worker thread, "
                            + "such as that of a @Blocking or @Transactional method.");
        }
        store(Call.argumentsOf(invocation));
        return null;
    }

    private void store(List<@Nullable Object> arguments) {
        Contexts contexts = method.dispatcher().contexts();
        Transactions transactions = contexts.transactions();
        byte[] data = method.format.write(new CallFormat.Content(contexts.store(), arguments));
        Instant due = method.dueTimeOf(arguments, clock.instant());
        switch (transactions.current()) {
            case ACTIVE -> {
                insertInTransaction(data, due);
                transactions.whenEnded(committed -> {
                    if (committed) {
                        claimer.expect(method, due);
                    }
                });
            }
            case NONE -> {
                // A finished transaction stays on the thread during its callbacks, and would refuse the connection.
                Runnable resume = transactions.suspend();
                try {
                    table.insert(method.id(), method.entry.pool(), data, due);
                } finally {
                    if (resume != null) {
                        resume.run();
                    }
                }
                claimer.expect(method, due);
            }
            case ROLLBACK_ONLY -> {
                // The row would be rolled back.
            }
        }
    }

    private void insertInTransaction(byte[] data, Instant due) {
        try {
            table.insert(method.id(), method.entry.pool(), data, due);
        } catch (IllegalStateException e) {
            throw new IllegalStateException(
                    "A call of " + method.id()
                            + " could not be stored in its caller's transaction. If that already uses another data source, "
                            + "name that one in quarkus.pooled.durable.datasource, or set jdbc.transactions=xa on both. "
                            + e.getMessage(),
                    e.getCause());
        }
    }
}
