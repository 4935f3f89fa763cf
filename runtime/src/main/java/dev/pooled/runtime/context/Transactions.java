package dev.pooled.runtime.context;

import dev.pooled.runtime.base.TransactionState;
import jakarta.interceptor.InvocationContext;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jspecify.annotations.Nullable;

/** The current thread's transaction. The defaults are those of an application that has no transaction manager. */
public interface Transactions {

    Transactions ABSENT = new Transactions() {};

    /** Is told when a transaction has ended. */
    @FunctionalInterface
    interface Listener {
        /** Must not wait, since the calls of later commits may be waiting for it. */
        void ended(boolean committed);

        /** Called after {@link #ended} of all the transaction's listeners, on the thread that has ended it. This may wait. */
        default void afterAll() {}
    }

    default TransactionState current() {
        return TransactionState.NONE;
    }

    /** Whether the current transaction has been rolled back behind the back of its code. */
    default boolean hasTimedOut() {
        return false;
    }

    /** The current transaction, if the method that is being called is {@code @Transactional}. Each is returned only once. */
    default @Nullable AttemptTransaction adopt(InvocationContext call) {
        return null;
    }

    /** Adds a listener to the current transaction, which must be active, and returns what removes it. */
    default Runnable whenEnded(Listener listener) {
        listener.ended(true);
        return () -> {};
    }

    /**
     * Notes that a call under a key waits for the current transaction, which has a listener. Transactions that have a key in common
     * tell their listeners in the order of their commits.
     */
    default void markWaiting(Object key) {}

    default boolean hasWaiting(Object key) {
        return false;
    }

    /** Takes any transaction off the thread, and returns what puts it back. */
    default @Nullable Runnable suspend() {
        return null;
    }

    /** Returns what puts the current transaction, if there is one, on another thread as well. */
    default ThreadContextSnapshot share() {
        return ScopeSnapshot.EMPTY;
    }

    /** Whether the thread has a transaction, in whatever state. */
    default boolean isOpen() {
        return false;
    }

    /** Rolls back any transaction that a task began and did not end. */
    default void discardLeftover() {}
}
