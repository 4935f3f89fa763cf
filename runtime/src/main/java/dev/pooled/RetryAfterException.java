package dev.pooled;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Fails an attempt at a {@link Pooled} method, and has the next one follow after exactly this delay, as a {@code Retry-After}
 * header asks. It uses an attempt like any other failure, and may be anywhere in the chain of causes.
 */
public class RetryAfterException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final Duration delay;

    /** A negative delay, such as that until a time which has passed, counts as zero. */
    public RetryAfterException(Duration delay) {
        this(delay, null);
    }

    /** The cause is retried even if it is one that never is by itself. */
    public RetryAfterException(Duration delay, @Nullable Throwable cause) {
        super("Retry after " + requireNonNull(delay, "delay"), cause);
        this.delay = delay.isNegative() ? Duration.ZERO : delay;
    }

    /** The wait before the next attempt. */
    public Duration delay() {
        return delay;
    }
}
