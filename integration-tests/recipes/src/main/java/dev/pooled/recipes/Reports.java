package dev.pooled.recipes;

import dev.pooled.Pooled;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletableFuture;

@ApplicationScoped
public class Reports {

    @Pooled("reports")
    public CompletableFuture<String> build(String name) {
        String thread = Thread.currentThread().getName(); // your slow work goes here
        return CompletableFuture.completedFuture(name + " was built on " + thread);
    }
}
