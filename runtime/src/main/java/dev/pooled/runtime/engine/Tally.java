package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import java.util.AbstractList;
import java.util.List;

/** How many tasks have ended in each outcome, by ordinal. A list, so that a pool's figures can be written as JSON. */
final class Tally extends AbstractList<Long> {

    private final long[] counts;

    Tally() {
        this(new long[Outcome.values().length]);
    }

    private Tally(long[] counts) {
        this.counts = counts;
    }

    void count(Outcome outcome) {
        counts[outcome.ordinal()]++;
    }

    List<Long> copy() {
        return new Tally(counts.clone());
    }

    @Override
    public Long get(int ordinal) {
        return counts[ordinal];
    }

    @Override
    public int size() {
        return counts.length;
    }
}
