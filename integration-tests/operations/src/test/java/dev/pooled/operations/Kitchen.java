package dev.pooled.operations;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.pooled.Pooled;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** An application with work that never ends by itself, and a steady load on request. */
@Path("/")
@ApplicationScoped
public class Kitchen {

    private final Random random = new Random(1);

    @GET
    @Path("version")
    public String version() {
        return "first";
    }

    @GET
    @Path("simmer")
    public void simmer() throws InterruptedException {
        simmerForever();
    }

    @Pooled("orders")
    void simmerForever() throws InterruptedException {
        Thread.currentThread()
                .setName("<b id=injected>" + Thread.currentThread().getName() + "</b>");
        new CountDownLatch(1).await();
    }

    @GET
    @Path("rush")
    public void rush() {
        for (int i = random.nextInt(6); i > 0; i--) {
            cook(random.nextInt(100));
        }
    }

    @Pooled("orders")
    CompletableFuture<Integer> cook(int difficulty) {
        LockSupport.parkNanos(MILLISECONDS.toNanos(100 + difficulty));
        return difficulty < 95
                ? completedFuture(difficulty)
                : CompletableFuture.failedFuture(new IllegalStateException("burnt"));
    }

    Thread unmanaged() {
        return new Thread(this::version);
    }
}
