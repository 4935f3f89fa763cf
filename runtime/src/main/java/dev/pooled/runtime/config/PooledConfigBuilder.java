package dev.pooled.runtime.config;

import io.quarkus.runtime.configuration.ConfigBuilder;
import io.smallrye.config.SmallRyeConfigBuilder;

/** Adds what {@link PooledConfig} needs to a configuration. */
public final class PooledConfigBuilder implements ConfigBuilder {

    @Override
    public SmallRyeConfigBuilder configBuilder(SmallRyeConfigBuilder builder) {
        return builder.withInterceptors(new KeyResolver(), new KeyRules(), new KafkaDefaults());
    }
}
