package dev.pooled.runtime.scheduler;

import dev.pooled.Outcome;
import java.util.AbstractList;
import java.util.List;

/** What a pool has done since start-up. {@link Snapshot} explains each figure. */
final class Counters {

    /** By ordinal. */
    final long[] outcomes = new long[Outcome.values().length];

    /** All that has been submitted, whether it is counted as a task or not, and all other work. */
    long offered;

    long submitted;
    long retries;
    long callerRuns;
    long blocked;
    long pauses;
    long paced;
    long completed;
    long waitNanos;
    long keyWaitNanos;
    long runNanos;

    long busyNanos;

    /** The time up to which {@link #busyNanos} has been counted. */
    long busyUntil;

    /** A list, so that a pool's figures can be written as JSON. It is made for every refusal, so it boxes nothing. */
    List<Long> copyOutcomes() {
        long[] copy = outcomes.clone();
        return new AbstractList<>() {
            @Override
            public Long get(int ordinal) {
                return copy[ordinal];
            }

            @Override
            public int size() {
                return copy.length;
            }
        };
    }
}
