package dev.pooled.runtime.durable;

import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.Failures;
import dev.pooled.runtime.context.Transactions;
import dev.pooled.runtime.durable.claim.DurableMethod;
import dev.pooled.runtime.durable.claim.Replica;
import dev.pooled.runtime.durable.claim.StoredAttempt;
import dev.pooled.runtime.durable.sql.TaskTable;
import dev.pooled.runtime.engine.Texts;
import dev.pooled.runtime.invoke.Call;
import dev.pooled.runtime.invoke.DurableCatalog;
import dev.pooled.runtime.invoke.PooledMethod;
import io.agroal.api.AgroalDataSource;
import io.quarkus.runtime.BlockingOperationControl;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores calls: in the caller's transaction if there is one, and else at once. */
record CallStore(DatabaseSetup setup, TaskTable table, AgroalDataSource application, Replica replica) {

    /** What a call of a durable method does, unless it is the run of a stored one. */
    PooledMethod intercept(DurableMethod method) {
        return invocation -> {
            StoredAttempt resuming = method.takeResumingAttempt();
            if (resuming != null) {
                return resuming.proceed(invocation);
            }
            if (!BlockingOperationControl.isBlockingAllowed()) {
                throw new TaskRejectedException(
                        method.entry().pool(),
                        TaskRejectedException.Reason.EVENT_LOOP,
                        method.id()
                                + " is durable, and an event loop may not wait for the database. Call it from a worker thread, "
                                + "such as that of a @Blocking or @Transactional method.");
            }
            store(method, Call.argumentsOf(invocation));
            return null;
        };
    }

    private void store(DurableMethod method, List<@Nullable Object> arguments) {
        DurableCatalog.Entry entry = method.entry();
        Contexts contexts = method.dispatcher().contexts();
        Transactions transactions = contexts.transactions();
        TaskTable.NewTask task = new TaskTable.NewTask(
                entry.id(),
                entry.pool(),
                method.format().write(contexts.store(), arguments),
                entry.runAt() == DurableCatalog.NO_RUN_AT ? null : arguments.get(entry.runAt()));
        setup.await();
        switch (transactions.current()) {
            case ACTIVE -> {
                insertInTransaction(task);
                transactions.whenEnded(committed -> {
                    if (committed) {
                        replica.expect(entry.pool());
                    }
                });
            }
            case NONE -> {
                insertAtOnce(task, transactions);
                replica.expect(entry.pool());
            }
            case ROLLBACK_ONLY -> {
                // The row would be rolled back with the rest. But code that runs after a timeout may be cleaning up.
                if (transactions.hasTimedOut()) {
                    throw new IllegalStateException(
                            "A call of " + entry.id() + " cannot be stored, because its caller's transaction "
                                    + "has timed out. To store it all the same, make it in a new transaction.");
                }
            }
        }
    }

    private void insertInTransaction(TaskTable.NewTask task) {
        try (Connection connection = application.getConnection()) {
            table.insert(connection, task);
        } catch (SQLException e) {
            boolean isSecondDataSource =
                    Failures.causesOf(e).anyMatch(cause -> Texts.of(cause).contains("Failed to enlist"));
            throw new IllegalStateException(
                    "A call of " + task.method() + " could not be stored in its caller's transaction"
                            + (isSecondDataSource
                                    ? ", which already uses another data source. Name that one in quarkus.pooled.durable.datasource, or set jdbc.transactions=xa on both."
                                    : ": " + e.getMessage()),
                    e);
        }
    }

    private void insertAtOnce(TaskTable.NewTask task, Transactions transactions) {
        // A finished transaction stays on the thread during its callbacks, and would refuse the connection.
        Runnable resume = transactions.suspend();
        try (Connection connection = borrow()) {
            if (connection == null) {
                table.insert(task);
                return;
            }
            table.insert(connection, task);
            if (!connection.getAutoCommit()) {
                connection.commit();
            }
        } catch (SQLException e) {
            throw new IllegalStateException(
                    "A call of " + task.method() + " could not be stored: " + e.getMessage(), e);
        } finally {
            if (resume != null) {
                resume.run();
            }
        }
    }

    /**
     * Null if the data source gives this thread no connection. It may demand a transaction, its interceptor may need a request,
     * and it serves no observer on the thread that times transactions out.
     */
    private @Nullable Connection borrow() {
        try {
            return application.getConnection();
        } catch (SQLException | RuntimeException refused) {
            return null;
        }
    }
}
