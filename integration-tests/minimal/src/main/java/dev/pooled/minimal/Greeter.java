package dev.pooled.minimal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.pooled.PoolDraining;
import dev.pooled.Pooled;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.util.concurrent.CompletableFuture;
import org.jboss.logmanager.MDC;

@QuarkusMain
@ApplicationScoped
public class Greeter implements QuarkusApplication {

    private final CompletableFuture<Boolean> draining = new CompletableFuture<>();

    @Override
    public int run(String... arguments) {
        MDC.put("name", "world");
        System.out.println(greet().join());
        sayGoodbye();
        return 0;
    }

    @Pooled("expensive")
    CompletableFuture<String> greet() {
        return completedFuture(
                "Hello, " + MDC.get("name") + ", from " + Thread.currentThread().getName());
    }

    @Pooled
    void sayGoodbye() {
        draining.join();
        System.out.println("Goodbye from " + Thread.currentThread().getName());
    }

    void onDraining(@Observes PoolDraining event) {
        draining.complete(true);
    }
}
