package dev.pooled.runtime.durable.sql;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;

/** A statement on the tables of durable tasks has failed, or no connection was to be had for it. */
public final class DatabaseException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    DatabaseException(String problem, SQLException cause) {
        super(problem + ": " + cause.getMessage(), cause);
    }

    @Override
    public synchronized SQLException getCause() {
        return (SQLException) requireNonNull(super.getCause());
    }
}
