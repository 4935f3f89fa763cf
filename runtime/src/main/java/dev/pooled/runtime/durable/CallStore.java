package dev.pooled.runtime.durable;

import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.base.TransactionState;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.StoredContext;
import dev.pooled.runtime.context.Transactions;
import dev.pooled.runtime.durable.claim.DurableMethod;
import dev.pooled.runtime.durable.claim.Replica;
import dev.pooled.runtime.durable.claim.StoredAttempt;
import dev.pooled.runtime.durable.format.KeyFormat;
import dev.pooled.runtime.durable.sql.NewTask;
import dev.pooled.runtime.durable.sql.TaskTable;
import dev.pooled.runtime.invoke.DurableCatalog;
import dev.pooled.runtime.invoke.PooledMethod;
import io.agroal.api.AgroalDataSource;
import io.quarkus.runtime.BlockingOperationControl;
import io.quarkus.runtime.BlockingOperationNotAllowedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores calls: in the caller's transaction if there is one, and else at once. */
record CallStore(DatabaseSetup setup, TaskTable table, KeyFormat keys, AgroalDataSource application, Replica replica) {

    /** What a call of a durable method does, unless it is the run of a stored one. */
    PooledMethod intercept(DurableMethod method) {
        return invocation -> {
            StoredAttempt resuming = method.takeResumingAttempt();
            if (resuming != null) {
                return resuming.proceed(invocation);
            }
            Contexts contexts = method.pool().contexts();
            if (contexts.transactions().current() == TransactionState.NONE) {
                contexts.reactiveTransactions()
                        .requireNone(
                                method.id(),
                                "Store it from a worker thread after the commit, or use Hibernate ORM with @Transactional, which stores it with the data.");
            }
            if (!BlockingOperationControl.isBlockingAllowed()) {
                throw new BlockingOperationNotAllowedException(method.id()
                        + " is durable, and an event loop may not wait for the database. Call it from a worker thread, "
                        + "such as that of a @Blocking or @Transactional method.");
            }
            method.calledThrough(invocation);
            store(method, PooledMethod.argumentsOf(invocation));
            return null;
        };
    }

    private void store(DurableMethod method, List<@Nullable Object> arguments) {
        DurableCatalog.Entry entry = method.entry();
        Contexts contexts = method.pool().contexts();
        Transactions transactions = contexts.transactions();
        StoredContext context = contexts.store();
        NewTask task = new NewTask(
                entry.id(),
                entry.pool(),
                method.format().write(context, arguments),
                entry.runAt() == DurableCatalog.NO_RUN_AT ? null : arguments.get(entry.runAt()),
                keyOf(method, arguments, context));
        Announcement announcement =
                new Announcement(replica, entry.pool(), entry.id(), task.key() != null, task.runAt() != null);
        setup.await();
        switch (transactions.current()) {
            case ACTIVE -> {
                insertInTransaction(task);
                transactions.whenEnded(announcement);
            }
            case NONE, SUSPENDED -> {
                insertAtOnce(task, transactions);
                announcement.ended(true);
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

    /** Tells this replica of a call once that has committed. A transaction keeps only one of those that are equal. */
    private record Announcement(Replica replica, String pool, String method, boolean keyed, boolean maybeLater)
            implements Transactions.Listener {
        @Override
        public void ended(boolean committed) {
            if (committed && keyed) {
                replica.expectKeyed(pool, maybeLater);
            } else if (committed) {
                replica.expect(pool, method);
            }
        }
    }

    private NewTask.@Nullable Key keyOf(DurableMethod method, List<@Nullable Object> arguments, StoredContext context) {
        DurableCatalog.Entry entry = method.entry();
        if (!method.waitsInLine()) {
            return null;
        }
        String key = keys.hashOf(method.hasKey() ? arguments.get(entry.keyPosition()) : null);
        String duplicate = KeyFormat.duplicateHashOf(
                entry.id(), key, method.pool().contexts().separating(context));
        // With no key, a call waits only for its duplicates.
        return new NewTask.Key(method.hasKey() ? key : duplicate, duplicate, entry.duplicates());
    }

    private void insertInTransaction(NewTask task) {
        try (Connection connection = application.getConnection()) {
            table.insertInTransaction(connection, task);
        } catch (SQLException e) {
            throw failedInTransaction("A call of " + task.method() + " could not be stored", e);
        }
    }

    static IllegalStateException failedInTransaction(String problem, SQLException failure) {
        boolean isSecondDataSource =
                Failures.causesOf(failure).anyMatch(cause -> Texts.of(cause).contains("Failed to enlist"));
        return new IllegalStateException(
                problem + " in the caller's transaction"
                        + (isSecondDataSource
                                ? ", which already uses another data source. Name that one in quarkus.pooled.durable.datasource, or set jdbc.transactions=xa on both."
                                : ": " + Failures.rootOf(failure).getMessage()),
                failure);
    }

    private void insertAtOnce(NewTask task, Transactions transactions) {
        // A finished transaction stays on the thread during its callbacks, and would refuse the connection.
        Runnable resume = transactions.suspend();
        try (Connection connection = borrow()) {
            if (connection == null) {
                table.insertAndCommit(task);
            } else {
                table.insertAndCommit(connection, task);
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
