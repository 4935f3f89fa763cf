package dev.pooled;

/** A pool's figures at one moment. When the pool is idle, {@link #submitted} is the sum of all {@link #count}s. */
public interface PoolStats {

    /** The pool's threads, busy or idle. */
    int threads();

    /** The tasks that occupy one of the pool's threads, or are about to. */
    int active();

    /** The tasks in the queue. */
    int queued();

    /** The tasks submitted since start-up, whether accepted or not. A durable one counts while this replica has it, and for good if it ends here. */
    long submitted();

    /** The tasks that ran on the thread that submitted them. Each also has an outcome. */
    long callerRuns();

    /** The attempts after a task's first that have started since start-up. */
    long retries();

    /** The tasks that have ended in the given way since start-up. */
    long count(Outcome outcome);
}
