package dev.pooled.runtime.config;

import io.smallrye.config.ConfigValue;
import io.smallrye.config.SmallRyeConfig;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Spring Boot's keys for its executor, as settings of the default pool. */
final class SpringKeys {

    private static final String PREFIX = "spring.task.execution.";
    private static final String VIRTUAL_THREADS = "spring.threads.virtual.enabled";
    private static final Pattern DASHED_LETTER = Pattern.compile("-(.)");

    private final Function<String, @Nullable ConfigValue> lookUp;

    SpringKeys(Function<String, @Nullable ConfigValue> lookUp) {
        this.lookUp = lookUp;
    }

    /** The value keeps the name of Spring's key, for messages. */
    Optional<ConfigValue> valueOf(String setting) {
        return switch (setting) {
            case "threads" -> meaning(virtual().filter(on -> Converters.hasVirtualThreads()), "virtual");
            case "growth" -> meaning(virtual(), "threads-first");
            case "rejection-policy" -> meaning(rejects(), "abort").or(() -> meaning(limit(), "block"));
            case "core-size" -> limit().isPresent() ? Optional.empty() : find(PREFIX + "pool.core-size");
            case "max-size" -> limit().or(() -> find(PREFIX + "pool.max-size"));
            case "queue-capacity" -> meaning(rejects(), "0").or(() -> find(PREFIX + "pool.queue-capacity"));
            case "keep-alive" -> duration(PREFIX + "pool.keep-alive");
            case "allow-core-timeout" -> find(PREFIX + "pool.allow-core-thread-timeout");
            case "thread-name-prefix" -> find(PREFIX + "thread-name-prefix");
            case "shutdown.wait-for-tasks" -> find(PREFIX + "shutdown.await-termination");
            case "shutdown.timeout" -> duration(PREFIX + "shutdown.await-termination-period");
            default -> Optional.empty();
        };
    }

    private Optional<ConfigValue> virtual() {
        return ifTrue(VIRTUAL_THREADS);
    }

    /** On virtual threads Spring has no pool. It holds callers back at a limit, or rejects their tasks. */
    private Optional<ConfigValue> limit() {
        return virtual()
                .flatMap(on -> find(PREFIX + "simple.concurrency-limit"))
                .filter(value -> !value.getValue().equals("-1"));
    }

    private Optional<ConfigValue> rejects() {
        return limit().flatMap(on -> ifTrue(PREFIX + "simple.reject-tasks-when-limit-reached"));
    }

    private static Optional<ConfigValue> meaning(Optional<ConfigValue> found, String value) {
        return found.map(key -> key.withValue(value));
    }

    private Optional<ConfigValue> ifTrue(String key) {
        return find(key).filter(value -> Converters.isOn(value.getValue()));
    }

    /** A bare number means seconds to Quarkus, but milliseconds to Spring. */
    private Optional<ConfigValue> duration(String key) {
        return find(key)
                .map(value -> value.getValue().matches("\\d+") ? value.withValue(value.getValue() + "ms") : value);
    }

    /** Spring reads its keys with dashes and in camel case alike. */
    private Optional<ConfigValue> find(String key) {
        String camelCase =
                DASHED_LETTER.matcher(key).replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
        return Keys.firstOf(key.equals(camelCase) ? List.of(key) : List.of(key, camelCase), lookUp);
    }

    /** Warns of the keys that are set, and from which no setting of the default pool has its value. */
    static List<String> warnings(SmallRyeConfig config, String pool) {
        Map<String, String> unused = new LinkedHashMap<>();
        for (String name : config.getPropertyNames()) {
            if (name.startsWith(PREFIX) || name.startsWith("SPRING_TASK_EXECUTION_")) {
                unused.putIfAbsent(PoolNames.essence(name), name);
            }
        }
        // Looking each setting up again would slow the start of applications that have none of Spring's keys.
        if (!unused.isEmpty()) {
            Keys.settings()
                    .forEach(setting -> unused.remove(PoolNames.essence(
                            config.getConfigValue(Keys.of(pool, setting)).getName())));
        }
        List<String> warnings = new ArrayList<>();
        for (String name : unused.values()) {
            warnings.add(name + " has no effect, because the pools have no such setting or another key goes before it. "
                    + "Remove it, and use the keys under " + Keys.of(pool, "*") + ".");
        }
        if (!Converters.hasVirtualThreads()
                && new SpringKeys(config::getConfigValue).virtual().isPresent()) {
            warnings.add(VIRTUAL_THREADS + " needs Java 21 or later, so pool " + pool + " has platform threads.");
        }
        return warnings;
    }
}
