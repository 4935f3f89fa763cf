package dev.pooled.runtime.context;

import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/** Passes exceptions on as they were thrown. */
public final class Failures {

    private Failures() {}

    /** Throws any exception unwrapped, past an interface that does not declare it. */
    @SuppressWarnings("unchecked")
    public static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
        throw (E) failure;
    }

    /** Puts on the wrapper that the JDK's stages give a failure. */
    public static Throwable wrap(Throwable failure) {
        if (failure instanceof CompletionException) {
            return failure;
        }
        try {
            return new CompletionException(failure);
        } catch (RuntimeException | StackOverflowError brokenMessage) {
            return new CompletionException(failure.getClass().getName(), failure);
        }
    }

    /** A failure and its causes, as far as anyone would wrap one. The causes may form a cycle. */
    public static Stream<Throwable> causesOf(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(20);
    }

    /** Takes off the wrapper that a dependent stage puts on. */
    public static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
