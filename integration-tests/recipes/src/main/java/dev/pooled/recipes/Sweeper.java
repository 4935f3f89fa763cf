package dev.pooled.recipes;

import dev.pooled.Pooled;
import io.quarkus.logging.Log;
import io.quarkus.scheduler.Scheduled;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

@ApplicationScoped
public class Sweeper {

    @Scheduled(every = "1h", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
    @Pooled("cpu")
    CompletionStage<Void> sweep() {
        Log.info("Swept"); // long work goes here
        return CompletableFuture.completedFuture(null);
    }
}
