package dev.pooled.benchmarks;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import io.quarkus.arc.Unremovable;
import io.smallrye.context.api.ManagedExecutorConfig;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.security.RolesAllowed;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.eclipse.microprofile.context.ManagedExecutor;
import org.eclipse.microprofile.faulttolerance.Asynchronous;
import org.eclipse.microprofile.faulttolerance.Bulkhead;

/** The extension, and what Quarkus offers without it, with the sizes of {@code common} and {@code expensive}. */
@ApplicationScoped
@Unremovable
class QuarkusBeans {

    static final String ROLE = "user";

    private final ManagedExecutor managedCommon;
    private final ManagedExecutor managedExpensive;

    /** These have no core size, and their queue cannot be empty. */
    QuarkusBeans(
            @ManagedExecutorConfig(maxAsync = 100, maxQueued = 60) ManagedExecutor managedCommon,
            @ManagedExecutorConfig(maxAsync = 100, maxQueued = 1) ManagedExecutor managedExpensive) {
        this.managedCommon = managedCommon;
        this.managedExpensive = managedExpensive;
    }

    ManagedExecutor managed(boolean common) {
        return common ? managedCommon : managedExpensive;
    }

    @Pooled("common")
    CompletableFuture<Thread> pooledCommon(Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @Pooled("expensive")
    CompletableFuture<Thread> pooledExpensive(Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @Pooled("common")
    @RolesAllowed(ROLE)
    CompletableFuture<Thread> pooledSecured(Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @RolesAllowed(ROLE)
    Thread secured(Supplier<Thread> job) {
        return job.get();
    }

    @Pooled("common")
    void pooledVoid(Runnable job) {
        job.run();
    }

    @Pooled("common")
    CompletionStage<Thread> pooledStage(Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @Pooled("common")
    Uni<Thread> pooledUni(Supplier<Thread> job) {
        return Uni.createFrom().item(job.get());
    }

    @Pooled("sixteen")
    CompletableFuture<Thread> pooledInOrder(@PoolKey Integer key, Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @Pooled(value = "sixteen", attempts = Retrying.ATTEMPTS)
    CompletableFuture<Thread> pooledWithAttempts(Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @Pooled(value = "sixteen", attempts = 3)
    void scheduledVoid(@PoolKey Integer key, Runnable job) {
        job.run();
    }

    @Pooled(value = "sixteen", attempts = 3)
    CompletableFuture<Thread> scheduledFuture(@PoolKey Integer key, Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @Pooled(value = "sixteen", attempts = 3)
    Uni<Thread> scheduledUni(@PoolKey Integer key, Supplier<Thread> job) {
        return Uni.createFrom().item(job.get());
    }

    @Pooled("caller-runs")
    CompletableFuture<Thread> pooledCallerRuns(Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @Pooled("abort")
    CompletableFuture<Thread> pooledAbort(Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @Pooled("discard")
    CompletableFuture<Thread> pooledDiscard(Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @Pooled("discard-oldest")
    CompletableFuture<Thread> pooledDiscardOldest(Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @Pooled("block")
    CompletableFuture<Thread> pooledBlock(Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @Asynchronous
    @Bulkhead(value = 100, waitingTaskQueue = 60)
    CompletionStage<Thread> bulkheadCommon(Supplier<Thread> job) {
        return completedFuture(job.get());
    }

    @Asynchronous
    @Bulkhead(value = 100, waitingTaskQueue = 1)
    CompletionStage<Thread> bulkheadExpensive(Supplier<Thread> job) {
        return completedFuture(job.get());
    }
}
