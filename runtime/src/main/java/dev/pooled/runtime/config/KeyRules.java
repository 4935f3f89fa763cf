package dev.pooled.runtime.config;

import dev.pooled.PoolLimits;
import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.Priorities;
import jakarta.annotation.Priority;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a value that is well formed, but that something else about its pool rules out. It does so when the key is
 * looked up, so that the mapping lists the fault together with all other bad values.
 */
@Priority(Priorities.APPLICATION + 1)
public final class KeyRules implements ConfigSourceInterceptor {

    private static final long serialVersionUID = 1L;

    @Override
    public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext context, String name) {
        ConfigValue value = context.proceed(name);
        Keys.Key key =
                value != null && name.startsWith(Keys.PREFIX) ? Keys.parse(name).orElse(null) : null;
        if (value == null || key == null) {
            return value;
        }
        if (key.setting().endsWith("-size")) {
            checkSize(key, value, setting -> context.proceed(Keys.of(key.pool(), setting)));
        } else if (key.setting().equals("rejection-policy")
                && PoolNames.essence(value.getValue()).startsWith("custom")
                && context.proceed(lacksHandlerKey(key.pool())) != null) {
            throw new IllegalArgumentException(lacksHandler(key.pool()));
        }
        return value;
    }

    /** The build sets this for each pool that no {@code RejectionHandler} bean serves. */
    public static String lacksHandlerKey(String pool) {
        return "dev.pooled.lacks-handler." + pool;
    }

    static String lacksHandler(String pool) {
        return Keys.of(pool, "rejection-policy") + "=custom needs a RejectionHandler bean. Add one with @PoolName(\""
                + pool + "\"), or choose another policy.";
    }

    private static void checkSize(Keys.Key key, ConfigValue value, Function<String, @Nullable ConfigValue> sibling) {
        double size = Converters.sizeOf(value.getValue());
        ConfigValue threads = sibling.apply("threads");
        boolean virtual =
                threads != null && PoolNames.essence(threads.getValue()).equals("virtual");
        if (size > PoolLimits.MAX_PLATFORM_THREADS && !virtual) {
            throw new IllegalArgumentException(describe(value) + " is above " + PoolLimits.MAX_PLATFORM_THREADS
                    + ", the limit for platform threads. Lower it, or set " + Keys.of(key.pool(), "threads")
                    + "=virtual.");
        }
        ConfigValue max = key.setting().equals("core-size") ? sibling.apply("max-size") : null;
        if (max != null && size > Converters.sizeOf(max.getValue())) {
            throw new IllegalArgumentException(
                    describe(value) + " is above " + describe(max) + ". Lower the first or raise the second.");
        }
    }

    private static String describe(ConfigValue value) {
        return value.getNameProfiled() + "=" + value.getValue();
    }
}
