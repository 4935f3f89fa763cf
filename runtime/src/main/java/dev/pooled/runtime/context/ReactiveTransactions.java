package dev.pooled.runtime.context;

/** The transactions that belong to a Vert.x context and not to a thread. Nothing can be made to wait for their end. */
@FunctionalInterface
public interface ReactiveTransactions {

    ReactiveTransactions ABSENT = () -> false;

    boolean isOpen();

    /** Throws if one is open, since the call would take effect even if that were rolled back. */
    default void requireNone(String method, String remedy) {
        if (isOpen()) {
            throw new IllegalStateException(method
                    + " was called inside a Hibernate Reactive transaction, and would run even if that were rolled back. "
                    + remedy);
        }
    }
}
