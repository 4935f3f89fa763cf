package dev.pooled.runtime.config;

import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The pools that the build found.
 *
 * @param profiles each pool's profile, by its name
 * @param unreferenced the pools that no code names
 */
public record PoolCatalog(Map<String, PoolProfile> profiles, String defaultPool, Set<String> unreferenced) {

    public SortedSet<String> names() {
        return new TreeSet<>(profiles.keySet());
    }
}
