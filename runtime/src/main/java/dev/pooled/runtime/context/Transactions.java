package dev.pooled.runtime.context;

import java.util.function.Consumer;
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

    /**
     * Calls back when the current transaction, which must be active, has ended. The argument says if it committed.
     *
     * @return what removes the callback
     */
    default Runnable whenEnded(Consumer<Boolean> callback) {
        callback.accept(true);
        return () -> {};
    }

    /** Takes any transaction off the thread, and returns what puts it back. */
    default @Nullable Runnable suspend() {
        return null;
    }

    /** Rolls back a transaction that a task began and did not end, and says if there was one. */
    default boolean discardLeftover() {
        return false;
    }
}
