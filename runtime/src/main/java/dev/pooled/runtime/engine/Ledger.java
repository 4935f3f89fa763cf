package dev.pooled.runtime.engine;

import dev.pooled.Outcome;

/** The counts of one engine. Guarded by the pool's lock. */
final class Ledger {

    private final Tally outcomes = new Tally();
    private long submitted;
    private long offers;
    private long callerRuns;
    private long blocked;
    private long completed;
    private long waitNanos;
    private long runNanos;

    /** Tasks that have not been settled, plus bodies that are running on their callers. */
    private long open;

    void submitted() {
        submitted++;
        open++;
    }

    void offered() {
        offers++;
    }

    /** The times that a task was offered while the pool was open to it. Unlike those accepted, this never falls. */
    long offers() {
        return offers;
    }

    void callerRunStarted() {
        callerRuns++;
        open++;
    }

    void blocked() {
        blocked++;
    }

    void ran(long waited, long ran) {
        completed++;
        waitNanos += waited;
        runNanos += ran;
    }

    /** May be read without the lock, as a hint. */
    long completed() {
        return completed;
    }

    void ended(Outcome outcome) {
        outcomes.count(outcome);
    }

    void closeOne() {
        open--;
    }

    boolean isClosed() {
        return open == 0;
    }

    Snapshot snapshot(Slots slots, int threads) {
        return new Snapshot(
                slots.limits(),
                threads,
                slots.taken(),
                slots.queue.size(),
                submitted,
                callerRuns,
                blocked,
                completed,
                waitNanos,
                runNanos,
                outcomes.copy());
    }
}
