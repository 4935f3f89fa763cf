package dev.pooled.runtime.invoke;

import dev.pooled.runtime.context.AttemptTransaction;
import dev.pooled.runtime.context.ScopeSnapshot;
import dev.pooled.runtime.invoke.arc.InterceptorChain;
import dev.pooled.runtime.pool.Subscription;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.operators.AbstractUni;
import io.smallrye.mutiny.subscription.UniSubscriber;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.context.spi.ThreadContextController;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * Comes after one of a pooled method's other interceptors. If that goes on from another thread, as a retry after a delay
 * does, this takes the rest of the chain back to the pool. It lets nothing through once the task has ended.
 */
final class Checkpoint implements InterceptorChain.Step {

    private final Attempt attempt;
    private final @Nullable Checkpoint previous;
    private final @Nullable TransactionGuard guard;

    /** The transaction that the interceptors up to here have begun. It goes along if the next one changes threads. */
    private volatile ThreadContextSnapshot transaction = ScopeSnapshot.EMPTY;

    Checkpoint(Attempt attempt, @Nullable Checkpoint previous, @Nullable TransactionGuard guard) {
        this.guard = guard;
        this.attempt = attempt;
        this.previous = previous;
    }

    @Override
    public @Nullable Object pass(InvocationContext rest) throws Exception {
        Class<?> type = rest.getMethod().getReturnType();
        if (type == Uni.class) {
            return passUni(rest);
        }
        if (attempt.isOnThisThread()) {
            Object result = proceed(rest);
            // The security and fault tolerance interceptors do not accept null in place of a stage.
            return result == null && type != void.class ? CompletableFuture.completedFuture(null) : result;
        }
        if (type == void.class) {
            attempt.resumeWithoutResult(inTransaction(() -> proceed(rest)));
            return null;
        }
        return attempt.resume(inTransaction(() -> proceed(rest)));
    }

    /** A {@code Uni} does its work when it is subscribed to, and an interceptor can do that from any thread too. */
    private Uni<Object> passUni(InvocationContext rest) throws Exception {
        if (attempt.isOnThisThread()) {
            Uni<?> returned = uniOf(rest);
            return new SubscribedOnPool(() -> returned);
        }
        return new SubscribedOnPool(() -> uniOf(rest));
    }

    private Uni<?> uniOf(InvocationContext rest) throws Exception {
        return proceed(rest) instanceof Uni<?> uni ? uni : Uni.createFrom().nullItem();
    }

    private @Nullable Object proceed(InvocationContext rest) throws Exception {
        attempt.requireUnfinished();
        transaction = attempt.transactions().share();
        Callable<@Nullable Object> inner = () -> {
            Object result = rest.proceed();
            attempt.returned(result);
            return result;
        };
        boolean mayNeedRollback = guard != null || rest.getMethod().getReturnType() == Uni.class;
        AttemptTransaction own = mayNeedRollback ? attempt.transactions().adopt(rest) : null;
        if (own == null) {
            return inner.call();
        }
        Object result = guard == null ? inner.call() : guard.proceed(own, inner, attempt);
        return result instanceof Uni<?> uni ? rolledBackIfGivenUp(uni, own) : result;
    }

    /** {@code @Transactional} neither passes a cancellation on nor ends its transaction after one. */
    private Uni<?> rolledBackIfGivenUp(Uni<?> uni, AttemptTransaction own) {
        return uni.onSubscription()
                .invoke(subscription -> attempt.whenGivenUp(() -> {
                    try {
                        subscription.cancel();
                    } finally {
                        own.rollBack();
                    }
                }));
    }

    private Callable<@Nullable Object> inTransaction(Callable<@Nullable Object> code) {
        ThreadContextSnapshot outer = previous == null ? ScopeSnapshot.EMPTY : previous.transaction;
        return () -> {
            ThreadContextController joined = outer.begin();
            try {
                return code.call();
            } finally {
                joined.endContext();
            }
        };
    }

    private final class SubscribedOnPool extends AbstractUni<Object> {

        private final Callable<Uni<?>> source;

        SubscribedOnPool(Callable<Uni<?>> source) {
            this.source = source;
        }

        @Override
        public void subscribe(UniSubscriber<? super Object> subscriber) {
            Uni<?> uni;
            try {
                uni = attempt.isOnThisThread() ? unlessEnded() : asPart(subscriber);
            } catch (Throwable failure) {
                uni = Uni.createFrom().failure(failure);
            }
            AbstractUni.subscribe(uni, subscriber);
        }

        private Uni<?> unlessEnded() throws Exception {
            attempt.requireUnfinished();
            return source.call();
        }

        private Uni<Object> asPart(UniSubscriber<?> subscriber) {
            CompletableFuture<Object> part =
                    attempt.resume(inTransaction(() -> Subscription.to(source.call(), subscriber.context())));
            // Cancelling this cancels the future.
            return Uni.createFrom().completionStage(part);
        }
    }
}
