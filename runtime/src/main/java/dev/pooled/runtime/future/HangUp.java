package dev.pooled.runtime.future;

import java.util.ArrayList;
import java.util.List;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The cancellation that a server makes when its client has gone, or when it closes all connections at shutdown. It stops
 * at a pool's futures, because their work has been accepted and may be half done.
 */
public final class HangUp {

    private static final ThreadLocal<@Nullable List<PoolFuture<?>>> SPARED = new ThreadLocal<>();

    private HangUp() {}

    /** Runs such a cancellation, and returns the futures that it has reached and left alone. Their failures are logged. */
    public static List<PoolFuture<?>> cancel(Runnable cancellation) {
        List<PoolFuture<?>> spared = new ArrayList<>();
        List<PoolFuture<?>> outer = SPARED.get();
        SPARED.set(spared);
        try {
            cancellation.run();
        } finally {
            SPARED.set(outer);
        }
        spared.forEach(task -> PoolFuture.whenSettled(task, HangUp::logFailure));
        return spared;
    }

    private static void logFailure(@Nullable Object value, @Nullable Throwable failure) {
        if (failure != null) {
            Logger.getLogger(HangUp.class)
                    .error("A task failed after the client that was waiting for it had gone", failure);
        }
    }

    static boolean spares(PoolFuture<?> future) {
        List<PoolFuture<?>> spared = SPARED.get();
        return spared != null && spared.add(future);
    }
}
