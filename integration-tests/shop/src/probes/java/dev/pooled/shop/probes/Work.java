package dev.pooled.shop.probes;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.pooled.Pooled;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.security.RolesAllowed;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.springframework.scheduling.annotation.Async;

/** Runs what it is given, through each kind of pooled method. */
@Singleton
class Work {

    @Pooled("probe")
    void run(Runnable body) {
        body.run();
    }

    @Pooled(value = "probe", afterCommit = true)
    void afterCommit(Runnable body) {
        body.run();
    }

    @Pooled("probe")
    CompletableFuture<String> completable(Supplier<String> body) {
        return completedFuture(body.get());
    }

    @Pooled("probe")
    CompletionStage<String> stage(Supplier<String> body) {
        return CompletableFuture.completedStage(body.get());
    }

    @Pooled("probe")
    Future<String> future(Supplier<String> body) {
        return completedFuture(body.get());
    }

    @Pooled("probe")
    Uni<String> uni(Supplier<String> body) {
        return Uni.createFrom().item(body);
    }

    @Pooled("probe")
    @RolesAllowed("admin")
    Uni<String> secured(Supplier<String> body) {
        return Uni.createFrom().item(body);
    }

    @Pooled("probe")
    static CompletableFuture<String> statically(Supplier<String> body) {
        return completedFuture(body.get());
    }

    @Async("probeExecutor")
    CompletableFuture<String> springStyle(Supplier<String> body) {
        return completedFuture(body.get());
    }
}
