package dev.pooled.runtime.durable.claim;

import dev.pooled.Outcome;
import dev.pooled.runtime.context.AgroalConnections;
import dev.pooled.runtime.context.AttemptTransaction;
import dev.pooled.runtime.durable.sql.Claim;
import dev.pooled.runtime.durable.sql.ClaimTable;
import dev.pooled.runtime.durable.sql.Take;
import dev.pooled.runtime.invoke.TransactionGuard;
import dev.pooled.runtime.scheduler.Task;
import io.agroal.api.AgroalDataSource;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Ends a task in the transaction of its own writes, if that uses the table's data source. The row is deleted last before the
 * commit, and only if it is still as this replica claimed it. So the writes happen once, whichever replicas try them.
 */
final class CommitFence implements TransactionGuard.Listener {

    /** Another replica's claim may lock the row for a moment. A lock that lasts longer is someone's open transaction. */
    private static final int TRIES = 25;

    private static final long PAUSE_MILLIS = 20;

    private final Claim claim;
    private final Task task;
    private final ClaimTable table;
    private final AgroalDataSource application;

    private volatile Take take = Take.LOCK;
    private volatile boolean ending;
    private volatile boolean ended;
    private volatile boolean refused;

    CommitFence(Claim claim, Task task, ClaimTable table, AgroalDataSource application) {
        this.claim = claim;
        this.task = task;
        this.table = table;
        this.application = application;
    }

    /** Whether the row may be gone because of this attempt. */
    boolean isEndingTask() {
        return ending;
    }

    /** Whether the end of the task is known to have committed. */
    boolean hasEndedTask() {
        return ended;
    }

    /** What is left to do with the row then. */
    End endAfterCommit() {
        return take == Take.DELETE ? End.Plain.COMMITTED : End.Plain.SUCCEEDED;
    }

    /** Whether the transaction was rolled back only because the row could not be had. */
    boolean wasRefused() {
        return refused;
    }

    /** A body that has failed may still commit, through {@code dontRollbackOn}. Its row then stays. */
    @Override
    public void bodyEnded(AttemptTransaction transaction, boolean succeeded) {
        if (!transaction.isRollbackOnly()) {
            transaction.atCommit(() -> beforeCommit(transaction, succeeded), () -> ended = ending);
        } else if (succeeded) {
            throw new IllegalStateException(
                    "The method returned, but its transaction had timed out or was marked for rollback, "
                            + "as it is by an exception that the method has caught. Its writes are undone.");
        }
    }

    private void beforeCommit(AttemptTransaction transaction, boolean succeeded) {
        // An interceptor may have returned first and left the body for later. The row is then deleted already.
        if (ended || task.outcome() == Outcome.SUCCEEDED) {
            return;
        }
        if (succeeded && task.outcome() != null) {
            throw new IllegalStateException("The attempt has ended as " + task.outcome() + ", and so must not commit");
        }
        try {
            if (usesTheTablesDataSource()) {
                // Deleting the row would let the key's next call start before the other resources have committed.
                boolean keepsKey = claim.wakeUp() != null && transaction.hasSeveralResources();
                take = !succeeded ? Take.LOCK : keepsKey ? Take.MARK : Take.DELETE;
                ending = succeeded;
                takeRow();
            }
        } catch (SQLException e) {
            ending = false;
            if (table.isReadOnly(e)) {
                // It has nothing that could happen twice.
                return;
            }
            // Above READ COMMITTED, a takeover shows as a conflict.
            refused = String.valueOf(e.getSQLState()).equals("40001")
                    && !table.stillClaimed().contains(claim.row());
            throw new IllegalStateException("Could not end a durable task in its transaction: " + e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("A durable task was interrupted before its commit", e);
        }
    }

    /** It is asked so late because Hibernate may take its connection only when it flushes. */
    private boolean usesTheTablesDataSource() throws SQLException {
        return AgroalConnections.enlistedBy(application) != null;
    }

    private void takeRow() throws SQLException, InterruptedException {
        try (Connection connection = application.getConnection()) {
            for (int tries = 1; !table.takeInTransaction(connection, claim, take); tries++) {
                if (task.outcome() == Outcome.SUCCEEDED) {
                    return;
                }
                if (tries == TRIES || !table.stillClaimed().contains(claim.row())) {
                    refused = true;
                    throw new IllegalStateException("The task's row is locked, or another replica has taken it over");
                }
                Thread.sleep(PAUSE_MILLIS);
            }
        }
    }
}
