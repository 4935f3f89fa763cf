package dev.pooled.recipes;

import dev.pooled.Pooled;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.reactive.messaging.Incoming;

@ApplicationScoped
public class Invoices {

    @Incoming("invoices")
    @Pooled("invoices")
    public CompletionStage<Void> book(String invoice) {
        Log.infof("Booked %s", invoice); // blocking work goes here
        return CompletableFuture.completedFuture(null);
    }
}
