package dev.pooled.runtime.rest;

import dev.pooled.TaskRejectedException;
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
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.RestMulti;
import org.jspecify.annotations.Nullable;

/**
 * The stage or {@code Uni} that an endpoint has returned. Quarkus REST cancels it when the connection closes, and this
 * passes that on as a {@link HangUp}. Tasks then go on, and the request, with its beans and uploads, lasts as long.
 */
final class PendingResponse extends CompletableFuture<Object> {

    private static final Logger LOG = Logger.getLogger(PendingResponse.class);

    private Runnable cancellation = () -> {};

    private PendingResponse() {}

    static @Nullable Object of(@Nullable Object result) {
        if (result instanceof Uni<?> uni) {
            PendingResponse response = new PendingResponse();
            response.cancellation = uni.subscribe().with(response::complete, response::fail)::cancel;
            return response;
        }
        // Quarkus REST needs a RestMulti as it is, for its status and headers.
        if (result instanceof Multi<?> stream && !(stream instanceof RestMulti)) {
            return new StreamedResponse<>(stream);
        }
        if (result instanceof CompletableFuture<?> future) {
            PendingResponse response = new PendingResponse();
            response.cancellation = () -> future.cancel(true);
            PoolFuture.whenSettled(future, response::settle);
            return response;
        }
        return result;
    }

    private void settle(Object value, @Nullable Throwable failure) {
        if (failure == null) {
            complete(value);
        } else {
            completeExceptionally(failure);
        }
    }

    /** Quarkus REST takes one wrapper off the failure of a stage, which it does not do for a {@code Uni}. */
    private void fail(Throwable failure) {
        boolean keepsWrapper =
                failure instanceof CompletionException && !(failure.getCause() instanceof TaskRejectedException);
        completeExceptionally(keepsWrapper ? new CompletionException(failure) : failure);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        List<PoolFuture<?>> tasks = hangUp(cancellation);
        allOf(tasks.toArray(CompletableFuture[]::new)).whenComplete((done, failure) -> super.cancel(false));
        return tasks.isEmpty();
    }

    private static List<PoolFuture<?>> hangUp(Runnable cancellation) {
        List<PoolFuture<?>> tasks = HangUp.cancel(cancellation);
        for (PoolFuture<?> task : tasks) {
            PoolFuture.whenSettled(task, (value, failure) -> {
                if (failure != null) {
                    LOG.error("A task failed after the client that was waiting for it had gone", failure);
                }
            });
        }
        return tasks;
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
                    hangUp(super::cancel);
                }
            });
        }
    }
}
