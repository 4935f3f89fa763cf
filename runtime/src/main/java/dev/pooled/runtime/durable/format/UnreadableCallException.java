package dev.pooled.runtime.durable.format;

import org.jspecify.annotations.Nullable;

/** This build cannot read a stored call as it was made. Another build may be able to, so the attempt is always retried. */
public final class UnreadableCallException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    UnreadableCallException(String method, String problem, @Nullable Throwable cause) {
        super("The stored call no longer fits " + method + ": " + problem, cause);
    }
}
