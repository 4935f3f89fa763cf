package dev.pooled.runtime.rest;

import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.future.HangUp;
import dev.pooled.runtime.future.PoolFuture;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.operators.AbstractMulti;
import io.smallrye.mutiny.operators.multi.MultiOperatorProcessor;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jboss.resteasy.reactive.RestMulti;
import org.jspecify.annotations.Nullable;

/**
 * The stage or {@code Uni} that an endpoint has returned. Quarkus REST cancels it when the connection closes, and this
 * passes that on as a {@link HangUp}. Tasks then go on, and the request, with its beans and uploads, lasts as long.
 */
final class PendingResponse extends CompletableFuture<Object> {

    private Runnable cancellation = () -> {};

    private PendingResponse() {}

    static @Nullable Object of(@Nullable Object result) {
        if (result instanceof Uni<?> uni) {
            PendingResponse response = new PendingResponse();
            WrappedFailures failures = WrappedFailures.ofCurrentRequest();
            response.cancellation = uni.subscribe()
                    .with(response::complete, failure -> response.fail(failures.unwrap(failure)))::cancel;
            return response;
        }
        // Quarkus REST needs a RestMulti as it is, for its status and headers.
        if (result instanceof Multi<?> stream && !(stream instanceof RestMulti)) {
            return new StreamedResponse<>(stream);
        }
        if (result instanceof CompletableFuture<?> future) {
            PendingResponse response = new PendingResponse();
            response.cancellation = () -> future.cancel(true);
            WrappedFailures failures = WrappedFailures.ofCurrentRequest();
            PoolFuture.whenSettled(future, (value, failure) -> {
                if (failure == null) {
                    response.complete(value);
                } else {
                    response.fail(failures.unwrap(Failures.unwrap(failure)));
                }
            });
            return response;
        }
        return result;
    }

    /** Quarkus REST takes one wrapper off the failure of a stage. */
    private void fail(Throwable failure) {
        completeExceptionally(failure instanceof CompletionException ? new CompletionException(failure) : failure);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        List<PoolFuture<?>> tasks = HangUp.cancel(cancellation);
        allOf(tasks.toArray(CompletableFuture[]::new)).whenComplete((done, failure) -> super.cancel(false));
        return tasks.isEmpty();
    }

    /** A hang-up ends a stream, but not the tasks that it has under way. */
    private static final class StreamedResponse<T> extends AbstractMulti<T> {

        private final Multi<T> items;

        StreamedResponse(Multi<T> items) {
            this.items = items;
        }

        @Override
        public void subscribe(MultiSubscriber<? super T> client) {
            items.subscribe().withSubscriber(new MultiOperatorProcessor<T, T>(client) {
                @Override
                public void cancel() {
                    HangUp.cancel(super::cancel);
                }
            });
        }
    }
}
