package dev.pooled.runtime.pool;

import io.smallrye.mutiny.Context;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniSubscriber;
import io.smallrye.mutiny.subscription.UniSubscription;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A task's subscription to the {@code Uni} that its body returned, as a future. */
public final class Subscription extends CompletableFuture<Object> implements UniSubscriber<Object> {

    private final Context context;
    private volatile @Nullable UniSubscription upstream;

    private Subscription(Context context) {
        this.context = context;
    }

    /** Subscribes, passing the Mutiny context of the caller's own subscriber on. */
    public static Subscription to(Uni<?> uni, Context context) {
        return uni.subscribe().withSubscriber(new Subscription(context));
    }

    void unsubscribe() {
        UniSubscription subscription = upstream;
        if (cancel(false) && subscription != null) {
            subscription.cancel();
        }
    }

    @Override
    public Context context() {
        return context;
    }

    @Override
    public void onSubscribe(UniSubscription subscription) {
        upstream = subscription;
        if (isCancelled()) {
            subscription.cancel();
        }
    }

    @Override
    public void onItem(Object item) {
        complete(item);
    }

    @Override
    public void onFailure(Throwable failure) {
        completeExceptionally(failure);
    }
}
