package dev.pooled.deployment.limits;

import dev.pooled.Pooled;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

@Singleton
public class Work {

    @Pooled
    public void inBackground(Runnable body) {
        body.run();
    }

    @Pooled
    public <T> CompletableFuture<T> call(Supplier<CompletableFuture<T>> body) {
        return body.get();
    }
}
