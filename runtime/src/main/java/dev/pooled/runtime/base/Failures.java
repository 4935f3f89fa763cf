package dev.pooled.runtime.base;

import dev.pooled.RetryAfterException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
        return Stream.iterate(failure, Objects::nonNull, Failures::causeOf).limit(100);
    }

    public static Throwable rootOf(Throwable failure) {
        return causesOf(failure).reduce(failure, (outer, inner) -> inner);
    }

    /** Narayana gives the database's reason for refusing a commit as a suppressed exception. */
    private static @Nullable Throwable causeOf(Throwable failure) {
        try {
            boolean isRollback = failure.getClass().getName().equals("jakarta.transaction.RollbackException");
            return failure.getCause() == null && isRollback && failure.getSuppressed().length > 0
                    ? failure.getSuppressed()[0]
                    : failure.getCause();
        } catch (RuntimeException brokenOverride) {
            return null;
        }
    }

    /** That of the outermost {@link RetryAfterException}, if there is one. */
    public static @Nullable Duration requestedDelay(Throwable failure) {
        return causesOf(failure)
                .flatMap(cause ->
                        cause instanceof RetryAfterException request ? Stream.of(request.delay()) : Stream.empty())
                .findFirst()
                .orElse(null);
    }

    /** Takes off the wrapper that a dependent stage puts on. */
    public static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
