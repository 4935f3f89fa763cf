package dev.pooled.runtime.reload;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.pool.ManagedPool;
import io.smallrye.config.PropertiesConfigSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jspecify.annotations.Nullable;

/** The application's config sources as a reload sees them: without the settings that cannot change. */
final class LiveSources {

    /** The settings of a pool that can change while it runs. */
    static final List<String> SETTINGS = List.of(
            "core-size",
            "max-size",
            "queue-capacity",
            "rate-limit",
            "shared-rate-limit",
            "per-key.rate-limit",
            "paused");

    /** A reload has its own profiles and ordinals. */
    private static final Pattern OF_SMALLRYE =
            Pattern.compile("(smallrye\\.config\\.|mp\\.config\\.|config_ordinal).*");

    /** A source that takes longer is probably retrying its server, and is asked nothing more in that reading. */
    private static final long PATIENCE_NANOS = SECONDS.toNanos(2);

    private final Config config;
    private final LongSupplier clock;

    /** The kind of each pool's threads, which sets the limit on its sizes. */
    private final Map<String, String> threads = new HashMap<>();

    /** What the first reading found. A key that is removed later returns to that. */
    private final Map<String, String> atStartup = new HashMap<>();

    /** The values that each source has given, and has not been seen to remove. */
    private final IdentityHashMap<ConfigSource, Map<String, String>> lastAnswers = new IdentityHashMap<>();

    private final Set<String> problems = new LinkedHashSet<>();
    private int readings;

    LiveSources(Config config, List<ManagedPool> pools, LongSupplier clock) {
        this.config = config;
        this.clock = clock;
        pools.forEach(pool -> threads.put(
                Keys.of(pool.name(), "threads"), pool.settings().engine().threadPerTask() ? "virtual" : "platform"));
    }

    /** The sources for one reading. */
    List<ConfigSource> open() {
        readings++;
        problems.clear();
        List<ConfigSource> sources = new ArrayList<>();
        sources.add(new PropertiesConfigSource(threads, "start-up", Integer.MAX_VALUE));
        sources.add(new PropertiesConfigSource(Map.copyOf(atStartup), "start-up", Integer.MIN_VALUE + 1));
        for (ConfigSource source : config.getConfigSources()) {
            if (source.getOrdinal() > Integer.MIN_VALUE) {
                sources.add(new Reading(source));
            }
        }
        return sources;
    }

    /** What was wrong with the sources in the last reading. */
    Set<String> problems() {
        return problems;
    }

    /** The key of a pool's setting that can change, with or without a profile before it. */
    static Optional<Keys.Key> parse(String name) {
        return Keys.parse(withoutProfile(name)).filter(key -> SETTINGS.contains(key.setting()));
    }

    private static String withoutProfile(String name) {
        return name.startsWith("%") ? name.substring(name.indexOf('.') + 1) : name;
    }

    /** Keys other than the extension's own may be Spring's, or what an expression refers to. */
    private static boolean isRead(String name) {
        String key = withoutProfile(name);
        return key.startsWith("quarkus.pooled.")
                ? key.endsWith(".default-pool") || parse(key).isPresent()
                : !OF_SMALLRYE.matcher(key).matches();
    }

    /** Asks a source for each key once, since it may be remote. */
    private final class Reading implements ConfigSource {

        private final ConfigSource source;
        private final Set<String> asked = new HashSet<>();

        private final Map<String, String> last;
        private boolean isDown;

        Reading(ConfigSource source) {
            this.source = source;
            this.last = lastAnswers.computeIfAbsent(source, first -> new HashMap<>());
        }

        @Override
        public @Nullable String getValue(String name) {
            if (isRead(name) && !isDown && asked.add(name)) {
                ask(name);
            }
            return last.get(name);
        }

        private void ask(String name) {
            long start = clock.getAsLong();
            String value = source.getValue(name);
            isDown = clock.getAsLong() - start > PATIENCE_NANOS
                    || (value == null && last.containsKey(name) && !hasRemoved(name));
            if (value != null) {
                last.put(name, value);
                if (readings == 1) {
                    atStartup.put(name, value);
                }
            } else if (!isDown) {
                last.remove(name);
            }
            if (isDown) {
                problems.add("The config source " + getName()
                        + " is slow or down, or has no keys left. Its last values stand.");
            }
        }

        /** A source that is down may answer that a key is not set, as ZooKeeper's does. But it then lists no other key. */
        private boolean hasRemoved(String name) {
            Set<String> names = source.getPropertyNames();
            return !names.isEmpty() && !names.contains(name);
        }

        @Override
        public Set<String> getPropertyNames() {
            return Set.of();
        }

        @Override
        public int getOrdinal() {
            return source.getOrdinal();
        }

        @Override
        public String getName() {
            return source.getName();
        }
    }
}
