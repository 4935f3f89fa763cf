package dev.pooled.runtime.config;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.config.Entries.Entry;
import dev.pooled.runtime.engine.EngineSettings;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** Reads the keys of one pool. */
public final class PoolReader {

    private enum Growth {
        QUEUE_FIRST,
        THREADS_FIRST
    }

    private enum Threads {
        PLATFORM,
        VIRTUAL
    }

    private static final int FIRST_JAVA_WITH_VIRTUAL_THREADS = 21;

    private final Entries entries;
    private final String pool;
    private final PoolProfile profile;
    private final boolean isDefault;
    private final int processors;

    public PoolReader(Entries entries, PoolCatalog catalog, String pool, int processors) {
        this.entries = entries;
        this.pool = pool;
        this.profile = requireNonNull(catalog.profiles().get(pool));
        this.isDefault = pool.equals(catalog.defaultPool());
        this.processors = processors;
    }

    PoolSettings settings() {
        boolean virtual = read(PoolKey.THREADS, PoolReader::threads).orElse(Threads.PLATFORM) == Threads.VIRTUAL;
        EngineSettings engine = new EngineSettings(
                pool,
                limits(virtual),
                read(PoolKey.REJECTION_POLICY, text -> Values.choice(text, RejectionPolicy.class))
                        .orElse(RejectionPolicy.CALLER_RUNS),
                read(PoolKey.GROWTH, text -> Values.choice(text, Growth.class)).orElse(Growth.QUEUE_FIRST)
                        == Growth.THREADS_FIRST,
                virtual,
                NANOSECONDS.convert(
                        duration(PoolKey.KEEP_ALIVE, Values::duration).orElse(Duration.ofMinutes(1))),
                read(PoolKey.ALLOW_CORE_TIMEOUT, Values::flag).orElse(false),
                NANOSECONDS.convert(
                        duration(PoolKey.QUEUE_TIMEOUT, Values::timeout).orElse(Duration.ZERO)),
                NANOSECONDS.convert(
                        duration(PoolKey.RUN_TIMEOUT, Values::timeout).orElse(Duration.ZERO)),
                size(PoolKey.MAX_PENDING_STAGES, 1, Integer.MAX_VALUE).orElse(50_000));
        Duration shutdownTimeout =
                duration(PoolKey.SHUTDOWN_TIMEOUT, Values::duration).orElse(Duration.ofSeconds(25));
        return new PoolSettings(
                engine,
                read(PoolKey.PRESTART, Values::flag).orElse(false),
                read(PoolKey.THREAD_NAME_PREFIX, text -> text).orElse(pool + "-task-worker-"),
                read(PoolKey.WAIT_FOR_TASKS, Values::flag).orElse(true) ? shutdownTimeout : Duration.ZERO,
                new PoolSettings.Thresholds(
                        read(PoolKey.ALERT_UTILIZATION, Values::share).orElse(0.8),
                        read(PoolKey.ALERT_QUEUE_USAGE, Values::share).orElse(0.5),
                        duration(PoolKey.ALERT_HUNG_AFTER, Values::positiveDuration)
                                .orElse(Duration.ofMinutes(5))));
    }

    /** If only one of the core and maximum sizes is set, the profile's other one is adjusted to fit it. */
    public PoolLimits limits(boolean virtual) {
        int ceiling = EngineSettings.threadCeiling(virtual);
        PoolLimits inherited = profile.limits(processors);
        Optional<Integer> core = size(PoolKey.CORE_SIZE, 0, ceiling);
        Optional<Integer> max = size(PoolKey.MAX_SIZE, 1, ceiling);
        int queue =
                size(PoolKey.QUEUE_CAPACITY, 0, PoolLimits.MAX_QUEUE_CAPACITY).orElse(inherited.queueCapacity());
        if (core.isPresent() && max.isPresent() && core.get() > max.get()) {
            entries.reject(find(PoolKey.CORE_SIZE).orElseThrow() + " is above "
                    + find(PoolKey.MAX_SIZE).orElseThrow() + ". Lower the first or raise the second.");
        }
        int maxSize = max.orElse(Math.max(inherited.maxSize(), core.orElse(0)));
        return new PoolLimits(Math.min(core.orElse(inherited.coreSize()), maxSize), maxSize, queue);
    }

    private static Threads threads(String text) {
        Threads threads = Values.choice(text, Threads.class);
        int java = Runtime.version().feature();
        if (threads == Threads.VIRTUAL && java < FIRST_JAVA_WITH_VIRTUAL_THREADS) {
            throw new IllegalArgumentException(
                    "Virtual threads need Java 21 or later, and this is Java " + java + ". Allowed: platform.");
        }
        return threads;
    }

    private Optional<Integer> size(PoolKey key, int min, int max) {
        return read(key, text -> Values.size(text, processors, min, max));
    }

    private Optional<Duration> duration(PoolKey key, Function<String, Duration> parser) {
        return find(key).map(PoolReader::withUnit).flatMap(entry -> entries.parse(entry, parser));
    }

    /** A bare number means seconds to Quarkus, but milliseconds to Spring. */
    private static Entry withUnit(Entry entry) {
        boolean springMillis =
                entry.key().startsWith(PoolKey.SPRING_PREFIX) && entry.text().matches("\\d+");
        return springMillis ? new Entry(entry.key(), entry.text() + "ms") : entry;
    }

    private <T> Optional<T> read(PoolKey key, Function<String, T> parser) {
        return find(key).flatMap(entry -> entries.parse(entry, parser));
    }

    private Optional<Entry> find(PoolKey key) {
        Optional<Entry> own = entries.find(key.spellingsFor(pool));
        return own.isEmpty() && isDefault ? entries.find(key.springKeys()) : own;
    }
}
