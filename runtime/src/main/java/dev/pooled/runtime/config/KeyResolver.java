package dev.pooled.runtime.config;

import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.Priorities;
import jakarta.annotation.Priority;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Answers each of the extension's keys from whichever of its spellings is set, or else from Spring's key for it. */
@Priority(Priorities.APPLICATION)
final class KeyResolver implements ConfigSourceInterceptor {

    private static final long serialVersionUID = 1L;

    @Override
    public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext context, String name) {
        if (!name.startsWith(Keys.PREFIX)) {
            return context.proceed(name);
        }
        Optional<Keys.Key> key = Keys.parse(name);
        if (key.isEmpty() && !Keys.isGlobal(name)) {
            return context.proceed(name);
        }
        Optional<ConfigValue> value =
                Keys.firstOf(key.isEmpty() ? List.of(name) : key.get().spellings(), context::proceed);
        if (value.isEmpty() && key.isPresent() && key.get().pool().equals(defaultPool(context))) {
            value = new SpringKeys(context::proceed).valueOf(key.get().setting());
        }
        return value.isPresent() ? value.get() : defaultOf(name);
    }

    private static String defaultPool(ConfigSourceInterceptorContext context) {
        return Keys.firstOf(List.of(Keys.PREFIX + "default-pool"), context::proceed)
                .map(ConfigValue::getValue)
                .orElse(PooledBuildConfig.DEFAULT_POOL);
    }

    /** A key that is set to nothing hides the default from SmallRye. */
    private static @Nullable ConfigValue defaultOf(String name) {
        String value = Keys.defaultOf(name);
        return value == null
                ? null
                : ConfigValue.builder()
                        .withName(name)
                        .withValue(value)
                        .withRawValue(value)
                        .withConfigSourceName(io.smallrye.config.DefaultValuesConfigSource.NAME)
                        .withConfigSourceOrdinal(Integer.MIN_VALUE)
                        .build();
    }
}
