package dev.pooled.runtime.context;

import java.util.concurrent.CompletionException;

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

    /** Takes off the wrapper that a dependent stage puts on. */
    public static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
