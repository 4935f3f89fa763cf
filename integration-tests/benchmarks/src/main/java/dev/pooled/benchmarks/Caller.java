package dev.pooled.benchmarks;

import dev.pooled.Pools;
import io.quarkus.arc.Arc;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jboss.logmanager.MDC;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A calling thread with a request scope and an MDC entry, as one that serves a request has. */
@State(Scope.Thread)
public class Caller {

    static final int BURST = 50;

    @SuppressWarnings("unchecked")
    private final CompletableFuture<Thread>[] futures = new CompletableFuture[BURST];

    @Setup
    public void enterRequest() {
        Application.bean(Pools.class);
        // JMH makes a second instance for another state's set-up, and that must not replace the scope.
        if (!Arc.container().requestContext().isActive()) {
            Arc.container().requestContext().activate();
        }
        MDC.put("request", "42");
    }

    /** Makes some calls, and then waits for them all. */
    void burst(int size, IntFunction<CompletableFuture<Thread>> call) {
        makeCalls(size, call);
        for (int i = 0; i < size; i++) {
            requireElsewhere(futures[i].join());
        }
    }

    /** As {@link #burst}, for futures that are not the executor's. Parking on each in turn would cost more than the calls. */
    void burstAwaitingTheLastFirst(IntFunction<CompletableFuture<Thread>> call) {
        makeCalls(BURST, call);
        for (int i = BURST - 1; i >= 0; i--) {
            requireElsewhere(futures[i].join());
        }
    }

    private void makeCalls(int count, IntFunction<CompletableFuture<Thread>> call) {
        for (int i = 0; i < count; i++) {
            futures[i] = call.apply(i);
        }
    }

    /** A task that overflows to its caller skips the hand-off, which is the very thing being measured. */
    static void requireElsewhere(Thread ranOn) {
        if (ranOn.equals(Thread.currentThread())) {
            throw new IllegalStateException("A task ran on its caller, so this run is refused");
        }
    }
}
