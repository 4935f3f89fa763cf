package dev.pooled.extensions;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.pooled.Pooled;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.security.RolesAllowed;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;

/** Runs what it is given, through each kind of pooled method. */
@ApplicationScoped
class Work {

    @Pooled("one")
    void run(Runnable body) {
        body.run();
    }

    @Pooled("one")
    Future<Void> future(Runnable body) {
        body.run();
        return null;
    }

    @Pooled("one")
    CompletionStage<Void> stage(Runnable body) {
        body.run();
        return null;
    }

    @Pooled("one")
    Uni<Void> uni(Runnable body) {
        return Uni.createFrom().voidItem().invoke(body);
    }

    @Pooled("one")
    @RolesAllowed("admin")
    CompletionStage<String> adminStage() {
        return completedFuture(Harness.thread());
    }

    @Pooled("io")
    @RolesAllowed("admin")
    Uni<String> adminUni() {
        return Uni.createFrom().item(Harness.thread());
    }
}
