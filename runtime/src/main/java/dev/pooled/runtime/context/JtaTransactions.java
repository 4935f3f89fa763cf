package dev.pooled.runtime.context;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.arjuna.ats.arjuna.AtomicAction;
import com.arjuna.ats.arjuna.coordinator.BasicAction;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.InvalidTransactionException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Narayana's transactions. */
@Singleton
public class JtaTransactions implements Transactions {

    private static final Logger LOG = Logger.getLogger(JtaTransactions.class);

    // Looked up late, because the transaction manager must not be created before its run-time configuration is read.
    private final Instance<TransactionManager> managers;
    private final Instance<TransactionSynchronizationRegistry> registries;

    JtaTransactions(Instance<TransactionManager> managers, Instance<TransactionSynchronizationRegistry> registries) {
        this.managers = managers;
        this.registries = registries;
    }

    @Override
    public State current() {
        if (!(BasicAction.Current() instanceof AtomicAction action)) {
            return State.NONE;
        }
        return switch (registries.get().getTransactionStatus()) {
            case Status.STATUS_ACTIVE -> State.ACTIVE;
            case Status.STATUS_MARKED_ROLLBACK, Status.STATUS_ROLLING_BACK -> State.ROLLBACK_ONLY;
            case Status.STATUS_ROLLEDBACK -> timedOut(action) ? State.ROLLBACK_ONLY : State.NONE;
            default -> State.NONE;
        };
    }

    /** A timeout rolls a transaction back behind the back of its code, which carries on as if it could still commit. */
    private static boolean timedOut(AtomicAction action) {
        long age = System.currentTimeMillis() - action.getCreationTimeMillis();
        return action.getTimeout() > 0 && age >= SECONDS.toMillis(action.getTimeout());
    }

    @Override
    public boolean hasTimedOut() {
        return current() == State.ROLLBACK_ONLY
                && registries.get().getTransactionStatus() != Status.STATUS_MARKED_ROLLBACK;
    }

    @Override
    public @Nullable AttemptTransaction adopt(InvocationContext call) {
        Transactional annotation = call.getInterceptorBinding(Transactional.class);
        if (annotation == null || current() != State.ACTIVE) {
            return null;
        }
        TransactionSynchronizationRegistry registry = registries.get();
        if (registry.getResource(AttemptTransaction.class) != null) {
            return null;
        }
        registry.putResource(AttemptTransaction.class, true);
        try {
            return new JtaAttemptTransaction(managers.get().getTransaction(), annotation, registry);
        } catch (SystemException e) {
            throw new IllegalStateException("Could not read the task's transaction", e);
        }
    }

    @Override
    public Runnable whenEnded(Consumer<Boolean> callback) {
        try {
            TransactionSynchronizationRegistry registry = registries.get();
            Callbacks callbacks = (Callbacks) registry.getResource(Callbacks.class);
            if (callbacks == null) {
                callbacks = new Callbacks();
                register(callbacks, registry);
                registry.putResource(Callbacks.class, callbacks);
            }
            return callbacks.add(callback);
        } catch (RollbackException | SystemException | IllegalStateException timedOutJustNow) {
            callback.accept(false);
            return () -> {};
        }
    }

    @Override
    public void markWaiting(Object key) {
        Callbacks callbacks = callbacks();
        if (callbacks != null) {
            callbacks.keys.add(key);
        }
    }

    @Override
    public boolean hasWaiting(Object key) {
        Callbacks callbacks = callbacks();
        return callbacks != null && callbacks.keys.contains(key);
    }

    private @Nullable Callbacks callbacks() {
        try {
            return current() == State.NONE ? null : (Callbacks) registries.get().getResource(Callbacks.class);
        } catch (IllegalStateException timedOutJustNow) {
            return null;
        }
    }

    private void register(Callbacks callbacks, TransactionSynchronizationRegistry registry)
            throws RollbackException, SystemException {
        try {
            // These run after the interposed ones, so the connection is back in its pool by then.
            managers.get().getTransaction().registerSynchronization(callbacks);
        } catch (IllegalStateException alreadyFlushing) {
            registry.registerInterposedSynchronization(callbacks);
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

    /** One for a whole transaction, because Narayana calls separate ones in reverse order. */
    private static final class Callbacks implements Synchronization {

        final Set<Object> keys = ConcurrentHashMap.newKeySet();

        private final CompletableFuture<Boolean> committed = new CompletableFuture<>();

        @GuardedBy("this")
        private final Set<Consumer<Boolean>> waiting = new LinkedHashSet<>();

        Runnable add(Consumer<Boolean> callback) {
            synchronized (this) {
                waiting.add(callback);
            }
            callIfEnded();
            return () -> remove(callback);
        }

        private synchronized void remove(Consumer<Boolean> callback) {
            waiting.remove(callback);
        }

        private synchronized @Nullable Consumer<Boolean> poll() {
            Consumer<Boolean> first =
                    waiting.isEmpty() ? null : waiting.iterator().next();
            waiting.remove(first);
            return first;
        }

        @Override
        public void beforeCompletion() {}

        @Override
        public void afterCompletion(int status) {
            committed.complete(status == Status.STATUS_COMMITTED);
            callIfEnded();
        }

        private void callIfEnded() {
            Consumer<Boolean> callback;
            while (committed.isDone() && (callback = poll()) != null) {
                callback.accept(committed.join());
            }
        }
    }
}
