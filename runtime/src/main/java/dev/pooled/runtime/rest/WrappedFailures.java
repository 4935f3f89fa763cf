package dev.pooled.runtime.rest;

import dev.pooled.TaskRejectedException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.server.core.CurrentRequestManager;
import org.jboss.resteasy.reactive.server.core.RuntimeExceptionMapper;

/**
 * Decides whether Quarkus REST is to see the failure inside what {@code join()} and {@code get()} throw.
 *
 * @param mapped the classes for which the application or the resource has an exception mapper
 */
record WrappedFailures(Predicate<Class<?>> mapped) {

    static WrappedFailures ofCurrentRequest() {
        Map<?, ?> ofResource = CurrentRequestManager.get().getTarget().getClassExceptionMappers();
        return new WrappedFailures(type -> RuntimeExceptionMapper.getMappers().containsKey(type)
                || (ofResource != null && ofResource.containsKey(type)));
    }

    /** The cause, if only that has a mapper. A mapper of all exceptions must not hide a rejection either. */
    Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause == null || !(failure instanceof CompletionException || failure instanceof ExecutionException)) {
            return failure;
        }
        Throwable inner = unwrap(cause);
        boolean innerGoesFirst = inner instanceof TaskRejectedException
                ? !mapped.test(failure.getClass())
                : hasMapper(inner) && !hasMapper(failure);
        return innerGoesFirst ? inner : failure;
    }

    private boolean hasMapper(Throwable failure) {
        return Stream.<Class<?>>iterate(failure.getClass(), Objects::nonNull, Class::getSuperclass)
                .anyMatch(mapped);
    }
}
