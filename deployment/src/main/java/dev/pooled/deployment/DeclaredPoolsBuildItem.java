package dev.pooled.deployment;

import dev.pooled.runtime.config.Converters;
import dev.pooled.runtime.config.PoolProfile;
import io.quarkus.builder.item.SimpleBuildItem;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The pools that the configuration declares. */
public final class DeclaredPoolsBuildItem extends SimpleBuildItem {

    private final Map<String, PoolProfile> profiles;
    private final String defaultPool;

    DeclaredPoolsBuildItem(Map<String, PoolProfile> profiles, String defaultPool) {
        this.profiles = profiles;
        this.defaultPool = defaultPool;
    }

    Map<String, PoolProfile> profiles() {
        return profiles;
    }

    String defaultPool() {
        return defaultPool;
    }

    /** The names that code may use: the declared pools, and the profiles, which become pools once named. */
    public Set<String> usableNames() {
        Set<String> names = new TreeSet<>(profiles.keySet());
        Arrays.stream(PoolProfile.values()).map(Converters::spelling).forEach(names::add);
        return names;
    }
}
