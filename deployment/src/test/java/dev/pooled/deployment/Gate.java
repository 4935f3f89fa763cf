package dev.pooled.deployment;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Holds tasks up until it is opened or closed for good. */
public final class Gate implements Runnable, AutoCloseable {

    private final Semaphore arrivals = new Semaphore(0);
    private final CountDownLatch opened = new CountDownLatch(1);
    private final CountDownLatch interrupted = new CountDownLatch(1);

    @Override
    public void run() {
        arrivals.release();
        try {
            opened.await();
        } catch (InterruptedException e) {
            interrupted.countDown();
        }
    }

    public void awaitArrivals(int count) throws InterruptedException {
        assertThat(arrivals.tryAcquire(count, 30, SECONDS)).isTrue();
    }

    public void awaitInterrupt() throws InterruptedException {
        assertThat(interrupted.await(30, SECONDS)).isTrue();
    }

    public void open() {
        opened.countDown();
    }

    @Override
    public void close() {
        open();
    }
}
