package dev.pooled.benchmarks;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One way to get a job onto a pool. The job returns the thread that it ran on. */
@FunctionalInterface
interface Dispatch {

    Supplier<Thread> TINY_JOB = Thread::currentThread;

    CompletableFuture<Thread> call(Supplier<Thread> job);
}
