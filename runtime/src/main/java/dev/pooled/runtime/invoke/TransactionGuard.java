package dev.pooled.runtime.invoke;

import dev.pooled.runtime.context.AttemptTransaction;
import io.smallrye.mutiny.Uni;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Sits directly inside {@code @Transactional} on a method that may be tried again, so that a failed attempt commits nothing.
 * By itself that interceptor commits on a checked exception, and after a timeout that the body has not noticed.
 */
public final class TransactionGuard {

    /** For a task in memory, which has nothing of its own to commit. */
    static final TransactionGuard IN_MEMORY = new TransactionGuard((transaction, succeeded) -> {});

    /** Is told how the body has ended, while its transaction is still open. If it throws, the attempt fails. */
    @FunctionalInterface
    public interface Listener {
        void bodyEnded(AttemptTransaction transaction, boolean succeeded);
    }

    private final Listener listener;

    public TransactionGuard(Listener listener) {
        this.listener = listener;
    }

    @Nullable
    Object proceed(AttemptTransaction transaction, Callable<@Nullable Object> rest, Attempt attempt) throws Exception {
        if (this == IN_MEMORY) {
            transaction.atCommit(attempt::beginCommit, () -> {});
        }
        Object result;
        try {
            result = rest.call();
        } catch (Throwable failure) {
            ended(transaction, attempt, failure);
            throw failure;
        }
        if (result instanceof Uni<?> uni) {
            return uni.onItemOrFailure().invoke((item, failure) -> ended(transaction, attempt, failure));
        }
        if (result instanceof CompletionStage<?> stage) {
            return following(stage, transaction, attempt);
        }
        ended(transaction, attempt, null);
        return result;
    }

    /** The stage that {@code whenComplete} returns would wrap the failure, and so hide it from {@code dontRollbackOn}. */
    private CompletableFuture<Object> following(
            CompletionStage<?> stage, AttemptTransaction transaction, Attempt attempt) {
        CompletableFuture<Object> next = new CompletableFuture<>();
        // The stage may never end, and the next attempt may need this one's locks.
        attempt.whenGivenUp(() -> {
            if (attempt.hasTimedOut() && !next.isDone()) {
                transaction.setRollbackOnly();
                next.completeExceptionally(new CancellationException("The attempt has timed out"));
            }
        });
        stage.whenComplete((value, failure) -> {
            try {
                ended(transaction, attempt, failure);
            } finally {
                if (failure == null) {
                    next.complete(value);
                } else {
                    next.completeExceptionally(failure);
                }
            }
        });
        return next;
    }

    private void ended(AttemptTransaction transaction, Attempt attempt, @Nullable Throwable failure) {
        if (failure != null) {
            transaction.failWith(failure);
        } else if (attempt.hasTimedOut()) {
            transaction.setRollbackOnly();
        }
        listener.bodyEnded(transaction, failure == null);
    }
}
