package dev.pooled.runtime.config;

import static java.util.Objects.requireNonNull;

import dev.pooled.runtime.scheduler.EngineSettings;
import io.smallrye.config.ConfigMappings.ConfigClass;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.DefaultValuesConfigSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that {@link PooledConfig} declares, and the ways to spell them. Start-up looks up some thirty for each pool before
 * any code is compiled, so what a look-up calls has no streams or patterns.
 */
public final class Keys {

    static final String PREFIX = "quarkus.pooled.";

    private static final String ANY_POOL = PREFIX + "*.";

    /** Each key with its default, or with null. A pool's keys have {@code *} for its name. */
    private static final Map<String, String> DECLARED =
            ConfigClass.configClass(PooledConfig.class).getProperties();

    /** The key of one setting of one pool. */
    public record Key(String pool, String setting) {

        /** Quarkus lets any name in a key be quoted. */
        public List<String> spellings() {
            String quoted = PREFIX + '"' + pool + "\"." + setting;
            return pool.contains(".") ? List.of(quoted) : List.of(of(pool, setting), quoted);
        }
    }

    private Keys() {}

    public static String of(String pool, String setting) {
        return EngineSettings.keyPrefix(pool) + setting;
    }

    /** Empty unless this is the name of a pool's setting that is read at run time. */
    public static Optional<Key> parse(String name) {
        boolean quoted = name.startsWith("\"", PREFIX.length());
        int start = PREFIX.length() + (quoted ? 1 : 0);
        String separator = quoted ? "\"." : ".";
        int end = name.indexOf(separator, start);
        if (!name.startsWith(PREFIX) || end <= start) {
            return Optional.empty();
        }
        Key key = new Key(name.substring(start, end), name.substring(end + separator.length()));
        return DECLARED.containsKey(ANY_POOL + key.setting())
                        && (quoted || !key.pool().contains("*"))
                ? Optional.of(key)
                : Optional.empty();
    }

    static boolean isGlobal(String name) {
        return DECLARED.containsKey(name) && !name.startsWith(ANY_POOL);
    }

    /** What can follow a pool's name, at build time or at run time. */
    static Stream<String> settings() {
        return Stream.concat(
                Stream.of("profile"),
                DECLARED.keySet().stream()
                        .filter(key -> key.startsWith(ANY_POOL))
                        .map(key -> key.substring(ANY_POOL.length())));
    }

    static @Nullable String defaultOf(String name) {
        return DECLARED.get(parse(name).map(key -> ANY_POOL + key.setting()).orElse(name));
    }

    /** One key for each pool, with its default. A mapping has only the pools that some key in some source names. */
    public static Map<String, String> declaring(Collection<String> pools) {
        return pools.stream()
                .map(pool -> of(pool, "prestart"))
                .collect(Collectors.toMap(key -> key, key -> requireNonNull(defaultOf(key))));
    }

    /** Of the spellings that are set, the one from the first source. Within a source, one with a profile goes first. */
    public static Optional<ConfigValue> firstOf(
            List<String> spellings, Function<String, @Nullable ConfigValue> lookUp) {
        ConfigValue first = null;
        for (String name : spellings) {
            ConfigValue value = lookUp.apply(name);
            if (value != null && isSet(value) && (first == null || goesBefore(value, first))) {
                first = value;
            }
        }
        return first == null ? Optional.empty() : Optional.of(usable(first));
    }

    private static boolean goesBefore(ConfigValue one, ConfigValue other) {
        return one.getConfigSourceOrdinal() == other.getConfigSourceOrdinal()
                ? one.getProfile() != null && other.getProfile() == null
                : one.getConfigSourceOrdinal() > other.getConfigSourceOrdinal();
    }

    private static boolean isSet(ConfigValue value) {
        return !DefaultValuesConfigSource.NAME.equals(value.getConfigSourceName())
                && (value.hasProblems()
                        || (value.getValue() != null && !value.getValue().isBlank()));
    }

    /** SmallRye would take an optional key whose expression has no value for one that is not set. */
    private static ConfigValue usable(ConfigValue value) {
        if (value.hasProblems()) {
            throw new IllegalArgumentException(value.getNameProfiled() + "=" + value.getRawValue()
                    + " refers to a variable that is not set. Set it, or give a default as in ${NAME:10}.");
        }
        return value.withValue(value.getValue().strip());
    }
}
