package dev.pooled.runtime.monitor;

import dev.pooled.runtime.engine.Snapshot;
import java.util.function.ToLongFunction;

/**
 * What a pool did between two moments.
 *
 * @param cpuNanos what its threads computed; zero if unknown
 * @param stalledShare the share of their run time that tasks stood in line for a processor; NaN if unknown
 */
record Load(long nanos, Snapshot from, Snapshot to, long cpuNanos, double stalledShare) {

    long increase(ToLongFunction<Snapshot> figure) {
        return figure.applyAsLong(to) - figure.applyAsLong(from);
    }
}
