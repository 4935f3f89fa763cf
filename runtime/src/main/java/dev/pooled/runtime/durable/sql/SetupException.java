package dev.pooled.runtime.durable.sql;

import org.jspecify.annotations.Nullable;

/** The database was reached, and cannot hold durable tasks until someone changes it or the configuration. */
public final class SetupException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    public SetupException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
