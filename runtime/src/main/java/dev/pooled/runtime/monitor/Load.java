package dev.pooled.runtime.monitor;

import dev.pooled.runtime.engine.Snapshot;
import java.util.function.ToLongFunction;

/**
 * What a pool did between two moments.
 *
 * @param cpuNanos what its threads computed; negative if unknown
 * @param stalledNanos how long they stood in line for a processor; negative if unknown
 */
record Load(long nanos, Snapshot from, Snapshot to, long cpuNanos, long stalledNanos) {

    long increase(ToLongFunction<Snapshot> figure) {
        return figure.applyAsLong(to) - figure.applyAsLong(from);
    }
}
