package dev.pooled.deployment.audit;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JDK's ways to make threads, and what to use in place of each. */
final class ThreadMakers {

    /** A call that makes threads, as it is written, and its replacement. */
    record Use(String construct, String replacement) {}

    private static final String THREAD = "java/lang/Thread";
    private static final String EXECUTORS = "java/util/concurrent/Executors";
    private static final String COMPLETABLE_FUTURE = "java/util/concurrent/CompletableFuture";

    private static final String METHOD = "a @Pooled method";
    private static final String POOL = "an injected @PoolName(\"...\") ExecutorService";
    private static final String SCHEDULE = "@Scheduled, with @Pooled for long work";
    private static final String VIRTUAL = "a @Pooled method on a pool with threads=virtual";

    private static final Map<String, String> CONSTRUCTED = Map.of(
            THREAD,
            METHOD,
            "java/util/concurrent/ForkJoinWorkerThread",
            METHOD,
            "java/util/concurrent/ThreadPoolExecutor",
            POOL,
            "java/util/concurrent/ForkJoinPool",
            POOL,
            "java/util/concurrent/ScheduledThreadPoolExecutor",
            SCHEDULE,
            "java/util/Timer",
            SCHEDULE);

    static final Set<String> CLASSES = Stream.concat(
                    CONSTRUCTED.keySet().stream(), Stream.of(EXECUTORS, COMPLETABLE_FUTURE))
            .collect(Collectors.toUnmodifiableSet());

    private ThreadMakers() {}

    static Optional<Use> subclassOf(String type) {
        return Optional.ofNullable(CONSTRUCTED.get(type))
                .map(replacement -> new Use("extends " + simpleName(type), replacement));
    }

    static Optional<Use> callOf(String owner, String method, String descriptor) {
        if (method.equals("<init>")) {
            return Optional.ofNullable(CONSTRUCTED.get(owner))
                    .map(replacement -> new Use("new " + simpleName(owner), replacement));
        }
        return Optional.ofNullable(replacementOf(owner, method, descriptor))
                .map(replacement -> new Use(simpleName(owner) + "." + method, replacement));
    }

    private static @Nullable String replacementOf(String owner, String method, String descriptor) {
        if (owner.equals(EXECUTORS) && method.startsWith("new")) {
            return method.contains("Scheduled") ? SCHEDULE : method.contains("Virtual") ? VIRTUAL : POOL;
        }
        if (owner.equals(COMPLETABLE_FUTURE) && (method.equals("supplyAsync") || method.equals("runAsync"))) {
            return descriptor.contains("Executor;")
                    ? null
                    : METHOD + ", or " + method + " of an injected @PoolName(\"...\") Pool";
        }
        return switch (owner.equals(THREAD) ? method : "") {
            case "ofVirtual", "startVirtualThread" -> VIRTUAL;
            case "ofPlatform" -> METHOD;
            default -> null;
        };
    }

    private static String simpleName(String internalName) {
        return internalName.substring(internalName.lastIndexOf('/') + 1);
    }
}
