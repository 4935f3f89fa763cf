package dev.pooled.runtime.config;

import io.quarkus.runtime.annotations.ConfigDocDefault;
import io.quarkus.runtime.annotations.ConfigDocMapKey;
import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithParentName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The settings that are fixed when the application is built. */
@ConfigMapping(prefix = "quarkus.pooled")
@ConfigRoot(phase = ConfigPhase.BUILD_AND_RUN_TIME_FIXED)
public interface PooledBuildConfig {

    String DEFAULT_POOL = "common";

    /** The pool of a {@code @Pooled} method that names none. */
    @WithDefault(DEFAULT_POOL)
    String defaultPool();

    /** What the build does about application code that makes threads outside a pool: {@code warn}, {@code fail} or {@code off}. */
    @WithDefault("warn")
    String audit();

    /** Packages, classes and methods that the audit passes over, such as {@code com.acme.legacy.*} or {@code com.acme.Boot#start}. */
    Optional<List<String>> auditIgnore();

    /** Whether {@code /q/pooled} lists each pool's unfinished tasks and recent failures as JSON. */
    @WithDefault("false")
    @WithConverter(Converters.Flag.class)
    boolean endpointEnabled();

    /** Durable tasks. */
    Durable durable();

    /** The pools, by name. */
    @WithParentName
    @ConfigDocMapKey("pool")
    Map<String, PoolBuildConfig> pools();

    /** What is fixed about durable tasks. */
    interface Durable {

        /** The name of the data source that has the tables of durable tasks. */
        @ConfigDocDefault("the default data source")
        Optional<String> datasource();
    }

    /** What is fixed about one pool. */
    interface PoolBuildConfig {

        /** Where the default sizes come from: {@code common}, {@code expensive}, {@code io} or {@code cpu}. */
        @ConfigDocDefault("the pool's name if that is a profile, else common")
        Optional<String> profile();
    }
}
