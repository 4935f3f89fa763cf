package dev.pooled.runtime.invoke;

import dev.pooled.Pooled;
import dev.pooled.RetryAfterException;
import dev.pooled.runtime.context.Failures;
import dev.pooled.runtime.engine.TaskKey;
import dev.pooled.runtime.engine.TaskOptions;
import dev.pooled.runtime.pool.Body;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;

/**
 * What a method's annotations say about its tasks.
 *
 * @param name the method, as {@code Class#method}
 * @param signature the same with the types of its parameters
 * @param keyPosition the parameter that is the key, or {@link MethodCatalog#NO_KEY}
 */
public record MethodSettings(
        String name, String signature, TaskOptions options, int keyPosition, List<String> abortOn) {

    /** By name, since one of them is there only with its extension. */
    private static final List<String> HOPELESS =
            List.of(SecurityException.class.getName(), "jakarta.validation.ValidationException");

    static MethodSettings of(Method method, Pooled pooled, MethodCatalog catalog) {
        return new MethodSettings(
                Body.nameOf(method),
                Body.signatureOf(method),
                new TaskOptions(null, pooled.priority(), Math.max(pooled.attempts(), 1), null),
                catalog.keyPositionOf(method),
                Stream.of(pooled.abortOn()).map(Class::getName).toList());
    }

    TaskOptions optionsFor(InvocationContext call) {
        return keyPosition == MethodCatalog.NO_KEY
                ? options
                : options.withKey(TaskKey.of(call.getParameters()[keyPosition]));
    }

    /**
     * The outermost cause that asks for a retry or rules one out decides. An error or a cancellation that the method has wrapped
     * itself is its own kind of failure, and is retried.
     */
    boolean isRetriable(Throwable failure) {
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
