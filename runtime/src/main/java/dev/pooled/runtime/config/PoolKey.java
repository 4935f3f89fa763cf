package dev.pooled.runtime.config;

import dev.pooled.runtime.engine.EngineSettings;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The keys of a pool, each with the key under {@code spring.task.execution} that stands in for it, if any. */
public enum PoolKey {
    PROFILE("profile", null),
    CORE_SIZE("core-size", "pool.core-size"),
    MAX_SIZE("max-size", "pool.max-size"),
    QUEUE_CAPACITY("queue-capacity", "pool.queue-capacity"),
    KEEP_ALIVE("keep-alive", "pool.keep-alive"),
    ALLOW_CORE_TIMEOUT("allow-core-timeout", "pool.allow-core-thread-timeout"),
    PRESTART("prestart", null),
    THREAD_NAME_PREFIX("thread-name-prefix", "thread-name-prefix"),
    REJECTION_POLICY("rejection-policy", null),
    GROWTH("growth", null),
    THREADS("threads", null),
    QUEUE_TIMEOUT("queue-timeout", null),
    RUN_TIMEOUT("run-timeout", null),
    MAX_PENDING_STAGES("max-pending-stages", null),
    WAIT_FOR_TASKS("shutdown.wait-for-tasks", "shutdown.await-termination"),
    SHUTDOWN_TIMEOUT("shutdown.timeout", "shutdown.await-termination-period"),
    ALERT_UTILIZATION("alert.utilization", null),
    ALERT_QUEUE_USAGE("alert.queue-usage", null),
    ALERT_HUNG_AFTER("alert.hung-after", null);

    static final String SPRING_PREFIX = "spring.task.execution.";

    private static final Pattern DASHED_LETTER = Pattern.compile("-(.)");

    private final String suffix;
    private final @Nullable String springSuffix;

    PoolKey(String suffix, @Nullable String springSuffix) {
        this.suffix = suffix;
        this.springSuffix = springSuffix;
    }

    String suffix() {
        return suffix;
    }

    public String of(String pool) {
        return EngineSettings.keyPrefix(pool) + suffix;
    }

    /** Quarkus lets any name in a key be quoted. */
    public List<String> spellingsFor(String pool) {
        return List.of(of(pool), "quarkus.pooled.\"" + pool + "\"." + suffix);
    }

    /** Spring reads its keys with dashes and in camel case alike. */
    List<String> springKeys() {
        if (springSuffix == null) {
            return List.of();
        }
        String camelCase = DASHED_LETTER
                .matcher(springSuffix)
                .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
        return List.of(SPRING_PREFIX + springSuffix, SPRING_PREFIX + camelCase);
    }
}
