package dev.pooled.benchmarks;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jboss.logmanager.MDC;
import org.openjdk.jmh.infra.Blackhole;

/** One way to get a job onto a pool. The job returns the thread that it ran on. */
@FunctionalInterface
interface Dispatch {

    Supplier<Thread> TINY_JOB = Thread::currentThread;

    /** A task that logs, or uses a request-scoped bean, needs its context in full. */
    static Thread readMdc() {
        Blackhole.consumeCPU(MDC.isEmpty() ? 0 : 1);
        return Thread.currentThread();
    }

    CompletableFuture<Thread> call(Supplier<Thread> job);
}
