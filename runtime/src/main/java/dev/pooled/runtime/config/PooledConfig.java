package dev.pooled.runtime.config;

import dev.pooled.RejectionPolicy;
import io.quarkus.runtime.annotations.ConfigDocDefault;
import io.quarkus.runtime.annotations.ConfigDocIgnore;
import io.quarkus.runtime.annotations.ConfigDocMapKey;
import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithParentName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The settings that are read at start-up. {@link KeyResolver} finds the value of each. */
@ConfigMapping(prefix = "quarkus.pooled")
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
public interface PooledConfig {

    /** Whether the pools publish meters when Micrometer is present. */
    @WithDefault("true")
    @WithConverter(Converters.Flag.class)
    boolean metricsEnabled();

    /** How often the pools are checked for alerts, and how long a failed future may go unread before it is logged. */
    @WithDefault("5s")
    @WithConverter(Converters.PositiveTime.class)
    Duration monitorInterval();

    /** How often to log one line of figures for each pool. */
    @WithDefault("off")
    @WithConverter(Converters.Interval.class)
    Duration statusLogInterval();

    /** How often to read the sizes, the rate limits and {@code paused} again, from all config sources and {@code reload-file}. */
    @ConfigDocDefault("off, or 5s once reload-file is set")
    @WithConverter(Converters.Interval.class)
    Optional<Duration> reloadInterval();

    /** A properties file, such as a mounted ConfigMap, whose sizes, rate limits and {@code paused} go before those of all other sources. */
    Optional<Path> reloadFile();

    /** Durable tasks. */
    Durable durable();

    /** The pools, by name. */
    @WithParentName
    @ConfigDocMapKey("pool")
    Map<String, PoolConfig> pools();

    /** The settings of durable tasks. */
    interface Durable {

        /** The schema, which must exist, that has the tables of durable tasks. */
        @ConfigDocDefault("that of a new connection")
        Optional<String> schema();

        /** Whether the tables of durable tasks are created or migrated at start-up. */
        @WithDefault("true")
        @WithConverter(Converters.Flag.class)
        boolean createTables();

        /** Whether this replica runs stored tasks. With false it only stores them, and its tasks in memory run as usual. */
        @WithDefault("true")
        @WithConverter(Converters.Flag.class)
        boolean worker();

        /** How often to look for durable tasks that other replicas have stored. */
        @WithDefault("1s")
        @WithConverter(Converters.PositiveTime.class)
        Duration pollInterval();

        /** How long a replica may be silent before others take its durable tasks over. */
        @WithDefault("30s")
        @WithConverter(Converters.PositiveTime.class)
        Duration recoverAfter();

        /** Without this, Quarkus would warn that it does not know the keys of a pool named {@code durable}. */
        @WithParentName
        @ConfigDocIgnore
        Map<String, String> otherKeys();
    }

    /** What a pool does first once its core threads are busy. */
    enum Growth {
        QUEUE_FIRST,
        THREADS_FIRST
    }

    /** The kinds of thread. */
    enum Threads {
        PLATFORM,
        VIRTUAL
    }

    /** The settings of one pool. */
    interface PoolConfig {

        /** The threads that are used before tasks queue: a number, or a multiple of the processors such as {@code 4C}. */
        @ConfigDocDefault("from the profile")
        @WithConverter(Converters.CoreSize.class)
        Optional<Integer> coreSize();

        /**
         * The most tasks on the pool's threads at once: a number, or such as {@code 8C}. At most 32,767, or 1,000,000
         * for virtual threads.
         */
        @ConfigDocDefault("from the profile")
        @WithConverter(Converters.MaxSize.class)
        Optional<Integer> maxSize();

        /** The most tasks that wait for a thread, from 0 to 10,000,000. No memory is set aside ahead. */
        @ConfigDocDefault("from the profile")
        @WithConverter(Converters.Capacity.class)
        Optional<Integer> queueCapacity();

        /** How long a thread above {@code core-size} stays without work. */
        @WithDefault("60s")
        @WithConverter(Converters.Time.class)
        Duration keepAlive();

        /** Whether core threads also end after {@code keep-alive}. */
        @WithDefault("false")
        @WithConverter(Converters.Flag.class)
        boolean allowCoreTimeout();

        /** Whether the core threads start with the application instead of with the first tasks. */
        @WithDefault("false")
        @WithConverter(Converters.Flag.class)
        boolean prestart();

        /** What the names of the threads begin with. A number from 1 follows. */
        @ConfigDocDefault("<pool>-task-worker-")
        Optional<String> threadNamePrefix();

        /** What a full pool does: {@code caller-runs}, {@code abort}, {@code discard}, {@code discard-oldest}, {@code block} or {@code custom}. */
        @WithDefault("caller-runs")
        @WithConverter(Converters.Policy.class)
        RejectionPolicy rejectionPolicy();

        /** {@code queue-first} fills the queue before it grows past {@code core-size}; {@code threads-first} grows to {@code max-size} first. */
        @WithDefault("queue-first")
        @WithConverter(Converters.GrowthOrder.class)
        Growth growth();

        /** {@code platform}, or {@code virtual} for a new virtual thread for each task, which needs Java 21 or later. */
        @WithDefault("platform")
        @WithConverter(Converters.ThreadKind.class)
        Threads threads();

        /** How long a task may wait in the queue before it expires. */
        @WithDefault("none")
        @WithConverter(Converters.Timeout.class)
        Duration queueTimeout();

        /** How long a task, with any stage that it returns, may run before it is interrupted and fails. */
        @WithDefault("none")
        @WithConverter(Converters.Timeout.class)
        Duration runTimeout();

        /** New calls are rejected while this many tasks have returned a stage or {@code Uni} that is unfinished. */
        @WithDefault("50000")
        @WithConverter(Converters.Count.class)
        int maxPendingStages();

        /** The most tasks that start on this replica, evenly spaced: {@code 20/s}, {@code 600/m}, {@code 100/h}, {@code 1000/d} or {@code 5/3s}. */
        @WithDefault("none")
        @WithConverter(Rate.FromText.class)
        Rate rateLimit();

        /** As {@code rate-limit}, for the starts of the pool's durable tasks on all replicas together. */
        @WithDefault("none")
        @WithConverter(Rate.FromText.class)
        Rate sharedRateLimit();

        /** Whether the pool starts no tasks, and only queues them. */
        @WithDefault("false")
        @WithConverter(Converters.Flag.class)
        boolean paused();

        /** What applies to the tasks of each key. */
        KeyConfig perKey();

        /** When a failed task is tried again. */
        RetryConfig retry();

        /** What happens when the application stops. */
        ShutdownConfig shutdown();

        /** When alerts are raised. */
        AlertConfig alert();
    }

    /** What applies to the tasks of each key in one pool. */
    interface KeyConfig {

        /** The tasks of one key that run at once, on all replicas together if they are durable. 1 keeps them in order. */
        @WithDefault("1")
        @WithConverter(Converters.Count.class)
        int maxRunning();

        /** The places in the queue that one key may take. */
        @ConfigDocDefault("fewer than are still free")
        @WithConverter(Converters.Capacity.class)
        Optional<Integer> queueCapacity();

        /** As {@code rate-limit}, for the tasks of each key. */
        @WithDefault("none")
        @WithConverter(Rate.FromText.class)
        Rate rateLimit();
    }

    /** The waits between the attempts of one pool's tasks. */
    interface RetryConfig {

        /** The wait after the first failed attempt. It doubles after each further one, and up to a fifth is added at random. */
        @WithDefault("1s")
        @WithConverter(Converters.Time.class)
        Duration delay();

        /** The wait at which the doubling stops. */
        @ConfigDocDefault("1h, or retry.delay if that is longer")
        @WithConverter(Converters.Time.class)
        Optional<Duration> maxDelay();
    }

    /** What happens to one pool when the application stops. */
    interface ShutdownConfig {

        /** Whether accepted tasks are finished at shutdown. If not, they are abandoned at once. */
        @WithDefault("true")
        @WithConverter(Converters.Flag.class)
        boolean waitForTasks();

        /** How long shutdown waits for accepted tasks before it abandons them. */
        @WithDefault("25s")
        @WithConverter(Converters.Time.class)
        Duration timeout();
    }

    /** The alert thresholds of one pool. */
    interface AlertConfig {

        /** The share of {@code max-size} in use, with tasks waiting or no queue, that raises an alert. */
        @WithDefault("0.8")
        @WithConverter(Converters.Share.class)
        double utilization();

        /** The share of {@code queue-capacity} in use that raises an alert. */
        @WithDefault("0.5")
        @WithConverter(Converters.Share.class)
        double queueUsage();

        /** How long a task, the stage that it returned or its callbacks may run before that raises an alert. */
        @WithDefault("5m")
        @WithConverter(Converters.PositiveTime.class)
        Duration hungAfter();
    }
}
