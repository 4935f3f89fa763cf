package dev.pooled.runtime.config;

import io.quarkus.runtime.annotations.ConfigDocDefault;
import io.quarkus.runtime.annotations.ConfigDocMapKey;
import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithParentName;
import java.util.Map;
import java.util.Optional;

/**
 * Declares the settings that are read at start-up, for Quarkus, editors and the reference page.
 *
 * <p>{@link SettingsReader} looks the values up key by key, because a mapping stops at the first bad value, misses the
 * environment variables of a pool with a dash in its name, and never sees a change.
 */
@ConfigMapping(prefix = "quarkus.pooled")
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
public interface PooledConfig {

    /** Whether the pools publish meters when Micrometer is present. */
    @ConfigDocDefault("true")
    Optional<String> metricsEnabled();

    /** How often the pools are checked for alerts, and how long a failed future may go unread before it is logged. */
    @ConfigDocDefault("5s")
    Optional<String> monitorInterval();

    /** How often to log one line of figures for each pool. */
    @ConfigDocDefault("off")
    Optional<String> statusLogInterval();

    /** How often to read {@code core-size}, {@code max-size} and {@code queue-capacity} again, from all config sources and {@code reload-file}. */
    @ConfigDocDefault("off, or 5s once reload-file is set")
    Optional<String> reloadInterval();

    /** A properties file, such as a mounted ConfigMap, whose sizes go before those of all other sources. */
    Optional<String> reloadFile();

    /** The pools, by name. */
    @WithParentName
    @ConfigDocMapKey("pool")
    Map<String, PoolConfig> pools();

    /** The settings of one pool. */
    interface PoolConfig {

        /** The threads that are used before tasks queue: a number, or a multiple of the processors such as {@code 4C}. */
        @ConfigDocDefault("from the profile")
        Optional<String> coreSize();

        /**
         * The most tasks on the pool's threads at once: a number, or such as {@code 8C}. At most 32,767, or 1,000,000
         * for virtual threads.
         */
        @ConfigDocDefault("from the profile")
        Optional<String> maxSize();

        /** The most tasks that wait for a thread, from 0 to 10,000,000. No memory is set aside ahead. */
        @ConfigDocDefault("from the profile")
        Optional<String> queueCapacity();

        /** How long a thread above {@code core-size} stays without work. */
        @ConfigDocDefault("60s")
        Optional<String> keepAlive();

        /** Whether core threads also end after {@code keep-alive}. */
        @ConfigDocDefault("false")
        Optional<String> allowCoreTimeout();

        /** Whether the core threads start with the application instead of with the first tasks. */
        @ConfigDocDefault("false")
        Optional<String> prestart();

        /** What the names of the threads begin with. A number from 1 follows. */
        @ConfigDocDefault("<pool>-task-worker-")
        Optional<String> threadNamePrefix();

        /** What a full pool does: {@code caller-runs}, {@code abort}, {@code discard}, {@code discard-oldest}, {@code block} or {@code custom}. */
        @ConfigDocDefault("caller-runs")
        Optional<String> rejectionPolicy();

        /** {@code queue-first} fills the queue before it grows past {@code core-size}; {@code threads-first} grows to {@code max-size} first. */
        @ConfigDocDefault("queue-first")
        Optional<String> growth();

        /** {@code platform}, or {@code virtual} for a new virtual thread for each task, which needs Java 21 or later. */
        @ConfigDocDefault("platform")
        Optional<String> threads();

        /** How long a task may wait in the queue before it expires. */
        @ConfigDocDefault("none")
        Optional<String> queueTimeout();

        /** How long a task, with any stage that it returns, may run before it is interrupted and fails. */
        @ConfigDocDefault("none")
        Optional<String> runTimeout();

        /** New calls are rejected while this many tasks have returned a stage or {@code Uni} that is unfinished. */
        @ConfigDocDefault("50000")
        Optional<String> maxPendingStages();

        /** What happens when the application stops. */
        ShutdownConfig shutdown();

        /** When alerts are raised. */
        AlertConfig alert();
    }

    /** What happens to one pool when the application stops. */
    interface ShutdownConfig {

        /** Whether accepted tasks are finished at shutdown. If not, they are abandoned at once. */
        @ConfigDocDefault("true")
        Optional<String> waitForTasks();

        /** How long shutdown waits for accepted tasks before it abandons them. */
        @ConfigDocDefault("25s")
        Optional<String> timeout();
    }

    /** The alert thresholds of one pool. */
    interface AlertConfig {

        /** The share of {@code max-size} in use, with tasks waiting or no queue, that raises an alert. */
        @ConfigDocDefault("0.8")
        Optional<String> utilization();

        /** The share of {@code queue-capacity} in use that raises an alert. */
        @ConfigDocDefault("0.5")
        Optional<String> queueUsage();

        /** How long a task, the stage that it returned or its callbacks may run before that raises an alert. */
        @ConfigDocDefault("5m")
        Optional<String> hungAfter();
    }
}
