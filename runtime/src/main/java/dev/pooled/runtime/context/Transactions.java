package dev.pooled.runtime.context;

import jakarta.interceptor.InvocationContext;
import java.util.function.Consumer;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jspecify.annotations.Nullable;

/** The current thread's transaction. The defaults are those of an application that has no transaction manager. */
public interface Transactions {

    Transactions ABSENT = new Transactions() {};

    /** Whether there is a transaction, and whether it can still commit. */
    enum State {
        NONE,
        ACTIVE,
        ROLLBACK_ONLY
    }

    default State current() {
        return State.NONE;
    }

    /** Whether the current transaction has been rolled back behind the back of its code. */
    default boolean hasTimedOut() {
        return false;
    }

    /** The current transaction, if the method that is being called is {@code @Transactional}. Each is returned only once. */
    default @Nullable AttemptTransaction adopt(InvocationContext call) {
        return null;
    }

    /**
     * Calls back when the current transaction, which must be active, has ended. The argument says if it committed.
     *
     * @return what removes the callback
     */
    default Runnable whenEnded(Consumer<Boolean> callback) {
        callback.accept(true);
        return () -> {};
    }

    /** Notes that a call under a key waits for the current transaction, which has a callback {@link #whenEnded}. */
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
