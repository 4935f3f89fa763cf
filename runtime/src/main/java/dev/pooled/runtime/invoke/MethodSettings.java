package dev.pooled.runtime.invoke;

import dev.pooled.RetryAfterException;
import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.pool.ManagedPool;
import dev.pooled.runtime.pool.PoolRegistry;
import dev.pooled.runtime.pool.TaskTimer;
import dev.pooled.runtime.scheduler.TaskKey;
import dev.pooled.runtime.scheduler.TaskOptions;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a method's annotations say about its tasks.
 *
 * @param name the method, as {@code Class#method}
 * @param signature the same with the types of its parameters
 * @param keyPosition the parameter that is the key, or {@link MethodCatalog#NO_KEY}
 */
public record MethodSettings(
        ManagedPool pool,
        TaskTimer timer,
        String name,
        String signature,
        TaskOptions options,
        int keyPosition,
        List<String> abortOn) {

    /** By name, since one of them is there only with its extension. */
    private static final List<String> HOPELESS =
            List.of(SecurityException.class.getName(), "jakarta.validation.ValidationException");

    /** An empty name stands for the default pool. */
    public static MethodSettings of(
            Method method,
            PoolRegistry pools,
            String poolName,
            TaskOptions options,
            int keyPosition,
            List<String> abortOn) {
        ManagedPool pool = pools.getOrDefault(poolName);
        return new MethodSettings(
                pool,
                pools.timerFor(pool.name(), method),
                nameOf(method),
                signatureOf(method),
                options,
                keyPosition,
                abortOn);
    }

    public static String signatureOf(Method method) {
        return Stream.of(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(", ", nameOf(method) + "(", ")"));
    }

    public static String nameOf(Method method) {
        return method.getDeclaringClass().getSimpleName() + "#" + method.getName();
    }

    TaskOptions optionsFor(InvocationContext call) {
        return keyPosition == MethodCatalog.NO_KEY
                ? options
                : options.withKey(TaskKey.of(call.getParameters()[keyPosition]));
    }

    /**
     * The rule for retries, in memory and in the database. The outermost cause that asks for a retry or rules one out decides. An error or a
     * cancellation that the method has wrapped itself is its own kind of failure, and is retried.
     *
     * @param attempt the one that has failed, from 1
     */
    public boolean hasNextAttempt(int attempt, Throwable failure) {
        if (attempt >= options.attempts()) {
            return false;
        }
        boolean isWrapper =
                failure.getClass() == CompletionException.class || failure.getClass() == ExecutionException.class;
        Throwable own = isWrapper ? Objects.requireNonNullElse(failure.getCause(), failure) : failure;
        return !(own instanceof Error || own instanceof CancellationException)
                && Failures.causesOf(failure)
                        .takeWhile(cause -> !(cause instanceof RetryAfterException))
                        .noneMatch(this::aborts);
    }

    private boolean aborts(Throwable cause) {
        return Stream.<Class<?>>iterate(cause.getClass(), Objects::nonNull, Class::getSuperclass)
                .anyMatch(type -> abortOn.contains(type.getName()) || HOPELESS.contains(type.getName()));
    }
}
