package dev.pooled.runtime.invoke;

import dev.pooled.runtime.pool.Body;

/** The body of a pooled method's tasks, which takes its names and its rule for retries from the method's settings. */
public interface MethodBody<W> extends Body<W> {

    MethodSettings settings();

    @Override
    default String name(W work) {
        return settings().name();
    }

    @Override
    default String signature(W work) {
        return settings().signature();
    }

    @Override
    default boolean isRetriable(Throwable failure) {
        return settings().isRetriable(failure);
    }
}
