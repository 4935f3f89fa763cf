package dev.pooled.benchmarks;

import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Keeps a fixed number of tasks unfinished, so that the rate of calls is the rate that the pool sustains. */
@State(Scope.Benchmark)
public class Backpressure {

    private static final int UNFINISHED = 500;

    private final Semaphore room = new Semaphore(UNFINISHED);
    private volatile @Nullable Throwable failure;

    void call(Dispatch dispatch, Runnable work) throws InterruptedException {
        room.acquire();
        dispatch.call(() -> {
                    work.run();
                    return Thread.currentThread();
                })
                .whenComplete((thread, thrown) -> {
                    if (thrown != null) {
                        failure = thrown;
                    }
                    room.release();
                });
    }

    @TearDown
    public void requireAllSucceeded() throws InterruptedException {
        room.acquire(UNFINISHED);
        if (failure != null) {
            throw new IllegalStateException("A task failed, so this run is refused", failure);
        }
    }
}
