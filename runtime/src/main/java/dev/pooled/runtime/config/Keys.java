package dev.pooled.runtime.config;

import static java.util.Objects.requireNonNull;

import dev.pooled.runtime.engine.EngineSettings;
import io.smallrye.config.ConfigMappings.ConfigClass;
import io.smallrye.config.ConfigValue;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys that {@link PooledConfig} declares, and the ways to spell them. */
public final class Keys {

    static final String PREFIX = "quarkus.pooled.";

    private static final String ANY_POOL = PREFIX + "*.";
    private static final Pattern OF_POOL = Pattern.compile("quarkus\\.pooled\\.(?:\"([^\"]+)\"|([^.\"*]+))\\.(.+)");

    /** Each key with its default, or with null. A pool's keys have {@code *} for its name. */
    private static final Map<String, String> DECLARED =
            ConfigClass.configClass(PooledConfig.class).getProperties();

    /** The key of one setting of one pool. */
    public record Key(String pool, String setting) {

        /** Quarkus lets any name in a key be quoted. */
        public List<String> spellings() {
            return Stream.of(of(pool, setting), PREFIX + '"' + pool + "\"." + setting)
                    .distinct()
                    .toList();
        }
    }

    private Keys() {}

    public static String of(String pool, String setting) {
        return EngineSettings.keyPrefix(pool) + setting;
    }

    /** Empty unless this is the name of a pool's setting that is read at run time. */
    public static Optional<Key> parse(String name) {
        Matcher match = OF_POOL.matcher(name);
        return match.matches() && DECLARED.containsKey(ANY_POOL + match.group(3))
                ? Optional.of(new Key(Objects.requireNonNullElse(match.group(1), match.group(2)), match.group(3)))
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
        return spellings.stream()
                .flatMap(name -> Stream.ofNullable(lookUp.apply(name)))
                .filter(value -> !value.isDefault() && (value.hasProblems() || !isBlank(value)))
                .max(Comparator.comparingInt(ConfigValue::getConfigSourceOrdinal)
                        .thenComparing(value -> value.getProfile() != null))
                .map(Keys::usable);
    }

    private static boolean isBlank(ConfigValue value) {
        return value.getValue() == null || value.getValue().isBlank();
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
