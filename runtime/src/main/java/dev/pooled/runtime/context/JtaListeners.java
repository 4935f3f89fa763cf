package dev.pooled.runtime.context;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.runtime.context.Transactions.Listener;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** All the listeners of one transaction. They share a synchronization, because Narayana calls separate ones in reverse order. */
final class JtaListeners implements Synchronization {

    private static final Logger LOG = Logger.getLogger(JtaListeners.class);

    /** How long a commit waits for earlier ones, so that its thread's next call does not overtake those that it releases. */
    private static final long PATIENCE_SECONDS = 1;

    private final CommitOrder order;
    private final Set<Object> keys = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Boolean> committed = new CompletableFuture<>();
    private final Queue<Listener> told = new ConcurrentLinkedQueue<>();

    @GuardedBy("this")
    private final Set<Listener> waiting = new LinkedHashSet<>();

    /** Null unless it has keys and has begun to commit. */
    private volatile @Nullable CompletableFuture<Void> turn;

    private volatile boolean hasHadTurn;

    JtaListeners(CommitOrder order) {
        this.order = order;
    }

    /** Returns what removes the listener. */
    Runnable add(Listener listener) {
        synchronized (this) {
            waiting.add(listener);
        }
        if (hasHadTurn) {
            tellAll();
        }
        return () -> remove(listener);
    }

    private synchronized void remove(Listener listener) {
        waiting.remove(listener);
    }

    private synchronized @Nullable Listener poll() {
        Listener first = waiting.isEmpty() ? null : waiting.iterator().next();
        waiting.remove(first);
        return first;
    }

    /** Returns whether it is the first. */
    boolean addKey(Object key) {
        return keys.add(key) && keys.size() == 1;
    }

    boolean hasKey(Object key) {
        return keys.contains(key);
    }

    /** Called last before the commit, when the transaction has all of its locks. */
    void takeTurn() {
        turn = order.append(keys, committed, this::tellAll);
    }

    @Override
    public void beforeCompletion() {}

    @Override
    public void afterCompletion(int status) {
        committed.complete(status == Status.STATUS_COMMITTED);
        CompletableFuture<Void> own = turn;
        if (own == null) {
            tellAll();
        } else if (!own.isDone() && !order.isCommitting()) {
            own.thenApply(none -> true)
                    .completeOnTimeout(false, PATIENCE_SECONDS, SECONDS)
                    .join();
        }
        for (Listener listener = told.poll(); listener != null; listener = told.poll()) {
            logFailure(listener::afterAll);
        }
    }

    private void tellAll() {
        hasHadTurn = true;
        for (Listener next = poll(); next != null; next = poll()) {
            Listener listener = next;
            logFailure(() -> listener.ended(committed.join()));
            told.add(listener);
        }
    }

    private static void logFailure(Runnable action) {
        try {
            action.run();
        } catch (Throwable failure) {
            LOG.error("Could not go on with a call that was waiting for the end of its transaction", failure);
        }
    }
}
