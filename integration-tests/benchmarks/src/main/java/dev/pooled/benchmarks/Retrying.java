package dev.pooled.benchmarks;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Three attempts in ten fail, and the next follows after 50 ms. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class Retrying {

    /** So many that no task uses them up. */
    static final int ATTEMPTS = 30;

    private static final double FAILING = 0.3;

    @Param({"POOLED", "SPRING"})
    public Contender contender;

    /** How long each attempt waits. */
    @Param({"1", "4"})
    public int millis;

    private Dispatch dispatch;
    private Runnable work;

    @Setup
    public void start() {
        work = Jobs.waiting(Duration.ofMillis(millis));
        dispatch = contender == Contender.POOLED
                ? Application.bean(QuarkusBeans.class)::pooledWithAttempts
                : SpringBeans.start(Application.pool("sixteen").limits(), true, new ThreadPoolExecutor.AbortPolicy())
                        .service()::callWithAttempts;
    }

    @Benchmark
    public void retried(Backpressure tasks, Caller caller) throws InterruptedException {
        tasks.call(dispatch, () -> {
            work.run();
            if (ThreadLocalRandom.current().nextDouble() < FAILING) {
                throw new IllegalStateException("This attempt was chosen to fail");
            }
        });
    }
}
