package dev.pooled.runtime.threads;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.runtime.base.Bounds;
import dev.pooled.runtime.engine.FakeHost;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CallbackThreadsTest {

    private final FakeHost host = new FakeHost();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final List<Runnable> passedOn = new ArrayList<>();
    private final CompletableFuture<Void> release = new CompletableFuture<>();
    private boolean outOfThreads;

    private final CallbackThreads callbacks = new CallbackThreads(
            host,
            work -> {
                if (outOfThreads) {
                    throw new OutOfMemoryError("unable to create native thread");
                }
                Thread thread = new Thread(work);
                threads.add(thread);
                return thread;
            },
            passedOn::add);

    @AfterEach
    void allThreadsEnd() throws InterruptedException {
        release.complete(null);
        callbacks.close();
        for (Thread thread : threads) {
            thread.join();
        }
    }

    @Test
    void aCallbackDoesNotFindTheMdcOfAnEarlierOne() {
        callbacks.execute(() -> MDC.put("user", "ann"));

        assertThat(CompletableFuture.supplyAsync(() -> MDC.get("user"), callbacks)
                        .join())
                .isNull();
    }

    @Test
    void quickCallbacksShareOneThreadEvenIfSomeThrow() throws InterruptedException {
        CountDownLatch ran = new CountDownLatch(1_000);
        for (int i = 0; i < 1_000; i++) {
            callbacks.execute(() -> {
                ran.countDown();
                throw new AssertionError("broken callback");
            });
        }

        ran.await();
        host.advance(SECONDS.toNanos(1));

        assertThat(threads).hasSize(1);
    }

    @Test
    void callbacksThatBlockGetThreadsUpToALimitAndThenWaitUpToAnother() {
        for (int i = 0; i < Bounds.CALLBACK_THREADS + Bounds.WAITING_DELIVERIES; i++) {
            callbacks.execute(release::join);
        }

        host.advance(SECONDS.toNanos(1));

        assertThat(threads).hasSize(Bounds.CALLBACK_THREADS);
        assertThat(callbacks.offer(() -> {})).isFalse();
    }

    @Test
    void withNoThreadCallbacksArePassedOn() {
        outOfThreads = true;
        Runnable callback = () -> {};

        callbacks.execute(callback);

        assertThat(passedOn).containsExactly(callback);
    }
}
