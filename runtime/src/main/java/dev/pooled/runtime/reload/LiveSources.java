package dev.pooled.runtime.reload;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.pool.ManagedPool;
import io.smallrye.config.PropertiesConfigSource;
import java.util.ArrayList;
import java.util.HashMap;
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

    /**
     * A source that cannot reach its server may give up after some retries and answer "not set", as ZooKeeper's does.
     * Only the time that it took tells that from a key that was removed.
     */
    private static final long TRUSTED_ANSWER_NANOS = SECONDS.toNanos(2);

    private final Config config;
    private final LongSupplier clock;

    /** The kind of each pool's threads, which sets the limit on its sizes. */
    private final Map<String, String> threads = new HashMap<>();

    /** What the first reading found. A key that is removed later returns to that. */
    private final Map<String, String> atStartup = new HashMap<>();

    private int readings;
    private boolean slow;

    LiveSources(Config config, List<ManagedPool> pools, LongSupplier clock) {
        this.config = config;
        this.clock = clock;
        pools.forEach(pool -> threads.put(
                Keys.of(pool.name(), "threads"), pool.settings().engine().threadPerTask() ? "virtual" : "platform"));
    }

    /** The sources for one reading. */
    List<ConfigSource> open() {
        readings++;
        slow = false;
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

    /** Whether the last reading was cut short, and so must not be used. */
    boolean wereSlow() {
        return slow;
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
        private final Map<String, Optional<String>> answers = new HashMap<>();

        Reading(ConfigSource source) {
            this.source = source;
        }

        @Override
        public @Nullable String getValue(String name) {
            return slow || !isRead(name)
                    ? null
                    : answers.computeIfAbsent(name, this::ask).orElse(null);
        }

        private Optional<String> ask(String name) {
            long start = clock.getAsLong();
            String value = source.getValue(name);
            slow = clock.getAsLong() - start > TRUSTED_ANSWER_NANOS;
            if (readings == 1 && value != null) {
                atStartup.put(name, value);
            }
            return Optional.ofNullable(value);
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
