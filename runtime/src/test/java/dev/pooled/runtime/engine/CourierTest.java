package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.Test;

class CourierTest {

    @Test
    void callbacksThatBlockHoldUpNoOthers() throws InterruptedException {
        ExecutorService threads = Executors.newCachedThreadPool();
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        Courier courier = new Courier(threads, timer);
        CountDownLatch arrived = new CountDownLatch(200);
        CompletableFuture<Void> release = new CompletableFuture<>();

        for (int i = 0; i < 200; i++) {
            courier.execute(() -> {
                arrived.countDown();
                release.join();
            });
        }

        assertThat(arrived.await(30, SECONDS)).isTrue();
        release.complete(null);
        threads.shutdown();
        timer.shutdown();
    }
}
