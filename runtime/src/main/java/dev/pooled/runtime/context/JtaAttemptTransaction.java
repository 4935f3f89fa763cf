package dev.pooled.runtime.context;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import jakarta.transaction.InvalidTransactionException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import java.util.stream.Stream;

/** An attempt's transaction in Narayana. */
record JtaAttemptTransaction(
        TransactionManager manager,
        Transaction transaction,
        Transactional annotation,
        TransactionSynchronizationRegistry registry)
        implements AttemptTransaction {

    @Override
    public void failWith(Throwable failure) {
        if (Stream.<Class<?>>of(annotation.dontRollbackOn()).noneMatch(type -> type.isInstance(failure))) {
            setRollbackOnly();
        }
    }

    @Override
    public void setRollbackOnly() {
        try {
            transaction.setRollbackOnly();
        } catch (IllegalStateException timedOut) {
            // It has been rolled back already.
        } catch (SystemException e) {
            throw new IllegalStateException("Could not roll a failed attempt back", e);
        }
    }

    /** The thread has to take the transaction on. Agroal refuses any other thread's rollback, and then commits the connection. */
    @Override
    public void rollBack() {
        try {
            int status = transaction.getStatus();
            if (status != Status.STATUS_ACTIVE && status != Status.STATUS_MARKED_ROLLBACK) {
                return;
            }
            Transaction own = manager.suspend();
            try {
                manager.resume(transaction);
                manager.rollback();
            } finally {
                if (own != null && !own.equals(transaction)) {
                    manager.resume(own);
                }
            }
        } catch (SystemException | InvalidTransactionException e) {
            throw new IllegalStateException("Could not roll back the transaction of a task that has ended", e);
        }
    }

    @Override
    public boolean isRollbackOnly() {
        try {
            return transaction.getStatus() != Status.STATUS_ACTIVE;
        } catch (SystemException e) {
            throw new IllegalStateException("Could not read the state of the task's transaction", e);
        }
    }

    @Override
    public boolean hasSeveralResources() {
        return transaction instanceof com.arjuna.ats.jta.transaction.Transaction narayana
                && narayana.getResources().size() > 1;
    }

    @Override
    public void atCommit(Runnable beforeCommit, Runnable afterCommit) {
        atCommit(registry, beforeCommit, afterCommit);
    }

    /**
     * Quarkus's registry keeps its synchronizations in one list, and Hibernate flushes at the end of that. Narayana's own
     * runs them in the order of their registration, so one that it gets after Quarkus's list comes after the flush.
     */
    static void atCommit(TransactionSynchronizationRegistry registry, Runnable beforeCommit, Runnable afterCommit) {
        registry.registerInterposedSynchronization(new JtaCommitActions(() -> {}, afterCommit));
        new TransactionSynchronizationRegistryImple()
                .registerInterposedSynchronization(new JtaCommitActions(beforeCommit, () -> {}));
    }
}
