package dev.pooled.runtime.config;

import dev.pooled.PoolLimits;
import java.util.Arrays;
import java.util.Optional;

/** Default sizes for a kind of work. */
public enum PoolProfile {
    /** Frequent, short tasks. */
    COMMON,
    /** Rare, long tasks, which get a thread at once. */
    EXPENSIVE,
    /** Tasks that mostly wait. */
    IO,
    /** Tasks that mostly compute. */
    CPU;

    PoolLimits limits(int processors) {
        return switch (this) {
            case COMMON -> new PoolLimits(30, 100, 60);
            case EXPENSIVE -> new PoolLimits(20, 100, 0);
            case IO -> new PoolLimits(4 * processors, 8 * processors, 200);
            case CPU -> new PoolLimits(processors + 1, processors + 1, 50);
        };
    }

    /** The profile whose name is exactly this pool's. */
    public static Optional<PoolProfile> ofPool(String pool) {
        return Arrays.stream(values())
                .filter(profile -> Converters.spelling(profile).equals(pool))
                .findFirst();
    }
}
