package dev.pooled.runtime.pool;

import dev.pooled.runtime.context.Transactions;
import dev.pooled.runtime.scheduler.Task;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A task that waits for the end of its caller's transaction: to be submitted, or to hold its caller back if it finds no room. */
final class TransactionWait implements Transactions.Listener {

    private final Thread caller = Thread.currentThread();
    private final Consumer<Boolean> atEnd;

    private volatile @Nullable Runnable holdBack;
    private volatile boolean committed;

    /** Takes this out of the transaction, which may outlast any number of tasks. */
    private volatile Runnable leave = () -> {};

    /** The consumer is told whether the transaction has committed. */
    TransactionWait(Consumer<Boolean> atEnd) {
        this.atEnd = atEnd;
    }

    void join(Transactions transactions, Task task) {
        leave = transactions.whenEnded(this);
        if (task.outcome() != null) {
            leave();
        }
    }

    void leave() {
        leave.run();
    }

    void holdCallerBack(Runnable action) {
        holdBack = action;
    }

    @Override
    public void ended(boolean committed) {
        this.committed = committed;
        atEnd.accept(committed);
    }

    /** The thread that times transactions out is not the producer to be slowed down. */
    @Override
    public void afterAll() {
        Runnable action = holdBack;
        if (action != null && (committed || Thread.currentThread().equals(caller))) {
            action.run();
        }
    }
}
