package dev.pooled.runtime.context;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.arjuna.ats.arjuna.AtomicAction;
import com.arjuna.ats.arjuna.coordinator.BasicAction;
import dev.pooled.runtime.base.TransactionState;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.InvalidTransactionException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Narayana's transactions. */
@Singleton
public class JtaTransactions implements Transactions {

    private static final Logger LOG = Logger.getLogger(JtaTransactions.class);

    private final CommitOrder commits = new CommitOrder();

    // Looked up late, because the transaction manager must not be created before its run-time configuration is read.
    private final Instance<TransactionManager> managers;
    private final Instance<TransactionSynchronizationRegistry> registries;

    JtaTransactions(Instance<TransactionManager> managers, Instance<TransactionSynchronizationRegistry> registries) {
        this.managers = managers;
        this.registries = registries;
    }

    @Override
    public TransactionState current() {
        if (!(BasicAction.Current() instanceof AtomicAction action)) {
            return TransactionState.NONE;
        }
        return switch (registries.get().getTransactionStatus()) {
            case Status.STATUS_ACTIVE -> TransactionState.ACTIVE;
            case Status.STATUS_MARKED_ROLLBACK, Status.STATUS_ROLLING_BACK -> TransactionState.ROLLBACK_ONLY;
            case Status.STATUS_ROLLEDBACK -> timedOut(action) ? TransactionState.ROLLBACK_ONLY : TransactionState.NONE;
            default -> TransactionState.NONE;
        };
    }

    /** A timeout rolls a transaction back behind the back of its code, which carries on as if it could still commit. */
    private static boolean timedOut(AtomicAction action) {
        long age = System.currentTimeMillis() - action.getCreationTimeMillis();
        return action.getTimeout() > 0 && age >= SECONDS.toMillis(action.getTimeout());
    }

    @Override
    public boolean hasTimedOut() {
        return current() == TransactionState.ROLLBACK_ONLY
                && registries.get().getTransactionStatus() != Status.STATUS_MARKED_ROLLBACK;
    }

    @Override
    public @Nullable AttemptTransaction adopt(InvocationContext call) {
        Transactional annotation = call.getInterceptorBinding(Transactional.class);
        if (annotation == null || current() != TransactionState.ACTIVE) {
            return null;
        }
        TransactionSynchronizationRegistry registry = registries.get();
        if (registry.getResource(AttemptTransaction.class) != null) {
            return null;
        }
        registry.putResource(AttemptTransaction.class, true);
        try {
            return new JtaAttemptTransaction(managers.get(), managers.get().getTransaction(), annotation, registry);
        } catch (SystemException e) {
            throw new IllegalStateException("Could not read the task's transaction", e);
        }
    }

    @Override
    public Runnable whenEnded(Listener listener) {
        try {
            TransactionSynchronizationRegistry registry = registries.get();
            JtaListeners listeners = (JtaListeners) registry.getResource(JtaListeners.class);
            if (listeners == null) {
                listeners = new JtaListeners(commits);
                register(listeners, registry);
                registry.putResource(JtaListeners.class, listeners);
            }
            return listeners.add(listener);
        } catch (RollbackException | SystemException | IllegalStateException timedOutJustNow) {
            listener.ended(false);
            return () -> {};
        }
    }

    @Override
    public void markWaiting(Object key) {
        JtaListeners listeners = listeners();
        if (listeners != null && listeners.addKey(key)) {
            try {
                JtaAttemptTransaction.atCommit(registries.get(), listeners::takeTurn, () -> {});
            } catch (IllegalStateException timedOutJustNow) {
                // It will not commit, and so needs no turn.
            }
        }
    }

    @Override
    public boolean hasWaiting(Object key) {
        JtaListeners listeners = listeners();
        return listeners != null && listeners.hasKey(key);
    }

    private @Nullable JtaListeners listeners() {
        try {
            return current() == TransactionState.NONE
                    ? null
                    : (JtaListeners) registries.get().getResource(JtaListeners.class);
        } catch (IllegalStateException timedOutJustNow) {
            return null;
        }
    }

    private void register(JtaListeners listeners, TransactionSynchronizationRegistry registry)
            throws RollbackException, SystemException {
        try {
            // These run after the interposed ones, so the connection is back in its pool by then.
            managers.get().getTransaction().registerSynchronization(listeners);
        } catch (IllegalStateException alreadyFlushing) {
            registry.registerInterposedSynchronization(listeners);
        }
    }

    @Override
    public @Nullable Runnable suspend() {
        if (!isOpen()) {
            return null;
        }
        TransactionManager manager = managers.get();
        try {
            Transaction suspended = manager.suspend();
            return () -> resume(manager, suspended);
        } catch (SystemException e) {
            throw new IllegalStateException("Could not suspend the caller's transaction", e);
        }
    }

    @Override
    public ThreadContextSnapshot share() {
        if (!isOpen()) {
            return ScopeSnapshot.EMPTY;
        }
        TransactionManager manager = managers.get();
        try {
            Transaction shared = manager.getTransaction();
            return () -> {
                resume(manager, shared);
                return this::suspend;
            };
        } catch (SystemException e) {
            throw new IllegalStateException("Could not read the task's transaction", e);
        }
    }

    private static void resume(TransactionManager manager, Transaction transaction) {
        try {
            manager.resume(transaction);
        } catch (SystemException | InvalidTransactionException e) {
            throw new IllegalStateException("Could not resume a transaction", e);
        }
    }

    @Override
    public boolean isOpen() {
        return BasicAction.Current() != null;
    }

    @Override
    public void discardLeftover() {
        if (!isOpen()) {
            return;
        }
        try {
            managers.get().rollback();
        } catch (SystemException | IllegalStateException e) {
            LOG.error("Could not roll back a transaction that a task left open", e);
        }
    }
}
