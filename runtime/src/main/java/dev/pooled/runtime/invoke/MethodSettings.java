package dev.pooled.runtime.invoke;

import dev.pooled.Pooled;
import dev.pooled.runtime.engine.TaskKey;
import dev.pooled.runtime.engine.TaskOptions;
import dev.pooled.runtime.pool.Body;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.Set;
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

    /** By name, since these are there only with their extensions. */
    private static final Set<String> NEVER_RETRIED = Set.of(
            Error.class.getName(),
            CancellationException.class.getName(),
            SecurityException.class.getName(),
            "jakarta.validation.ValidationException");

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

    /** It also looks inside what {@code join()} and {@code get()} throw. */
    boolean isRetriable(Throwable failure) {
        boolean isWrapper =
                failure.getClass() == CompletionException.class || failure.getClass() == ExecutionException.class;
        Throwable cause = isWrapper ? failure.getCause() : null;
        return !aborts(failure) && (cause == null || !aborts(cause));
    }

    private boolean aborts(Throwable failure) {
        return Stream.<Class<?>>iterate(failure.getClass(), Objects::nonNull, Class::getSuperclass)
                .anyMatch(type -> abortOn.contains(type.getName()) || NEVER_RETRIED.contains(type.getName()));
    }
}
