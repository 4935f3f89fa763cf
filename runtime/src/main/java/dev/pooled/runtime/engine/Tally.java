package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How many tasks have ended in each outcome. */
public final class Tally {

    private final long[] counts;

    public Tally() {
        this(new long[Outcome.values().length]);
    }

    private Tally(long[] counts) {
        this.counts = counts;
    }

    long of(Outcome outcome) {
        return counts[outcome.ordinal()];
    }

    void add(Outcome outcome) {
        counts[outcome.ordinal()]++;
    }

    Tally copy() {
        return new Tally(counts.clone());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tally tally && Arrays.equals(counts, tally.counts);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(counts);
    }
}
