package dev.pooled.runtime.durable.sql;

import java.sql.SQLException;
import java.util.List;

/** Runs statements, in order, on one connection. */
@FunctionalInterface
interface Session {

    /** Returns a result for each. */
    List<Result> run(List<Sql> statements) throws SQLException;

    default Result run(Sql statement) throws SQLException {
        return run(List.of(statement)).get(0);
    }
}
