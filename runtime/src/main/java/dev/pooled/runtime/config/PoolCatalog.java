package dev.pooled.runtime.config;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The pools that the build found.
 *
 * @param profiles each pool's profile, by its name
 * @param unreferenced the pools that no code names
 * @param keyed the pools that a method with a {@code @PoolKey} uses in memory
 * @param durablyKeyed those that a durable one uses
 */
public record PoolCatalog(
        Map<String, PoolProfile> profiles,
        String defaultPool,
        Set<String> unreferenced,
        Set<String> keyed,
        Set<String> durablyKeyed) {

    public SortedSet<String> names() {
        return new TreeSet<>(profiles.keySet());
    }

    /** A pool that nothing refers to is most often a misspelt key of another. */
    public List<String> warnings() {
        Set<String> referenced = names();
        referenced.removeAll(unreferenced);
        return unreferenced.stream()
                .sorted()
                .map(pool -> "Nothing refers to the pool \"" + pool + "\". " + PoolNames.didYouMean(pool, referenced)
                        + " Use it in @Pooled or @PoolName, or correct or remove its keys.")
                .toList();
    }
}
