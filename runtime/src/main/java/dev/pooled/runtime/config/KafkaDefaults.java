package dev.pooled.runtime.config;

import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.Priorities;
import jakarta.annotation.Priority;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's connector ends a consumer whose oldest message has waited for a minute. A pause or a retry can take longer, so
 * this switches that limit off for the channels that may lead to a pool, unless the application has set it.
 */
@Priority(Priorities.APPLICATION + 2)
public final class KafkaDefaults implements ConfigSourceInterceptor {

    private static final long serialVersionUID = 1L;
    private static final String CHANNELS = "mp.messaging.incoming.";
    private static final String MAX_AGE = ".throttled.unprocessed-record-max-age.ms";

    /** The build sets this for each such channel. A default among the channel's own keys would hide the connector's setting. */
    public static String mayLeadToPoolKey(String channel) {
        return "dev.pooled.may-lead-to-pool." + channel;
    }

    @Override
    public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext context, String name) {
        ConfigValue value = context.proceed(name);
        if (value != null || !name.endsWith(MAX_AGE) || !name.startsWith(CHANNELS)) {
            return value;
        }
        String channel = name.substring(CHANNELS.length(), name.length() - MAX_AGE.length())
                .replace("\"", "");
        boolean applies = context.proceed(mayLeadToPoolKey(channel)) != null
                && context.proceed("mp.messaging.connector.smallrye-kafka" + MAX_AGE) == null
                && context.proceed("kafka" + MAX_AGE) == null;
        return applies
                ? ConfigValue.builder()
                        .withName(name)
                        .withValue("0")
                        .withRawValue("0")
                        .build()
                : null;
    }
}
