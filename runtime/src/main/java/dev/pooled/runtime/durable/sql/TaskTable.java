package dev.pooled.runtime.durable.sql;

import dev.pooled.runtime.durable.format.CallFormat;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Adds the rows of new calls. */
public final class TaskTable {

    private static final int BITS_AFTER_TIME = 16;

    /**
     * A call to be stored.
     *
     * @param runAt the {@code Instant} or {@code Duration} that says how soon it may run, or null for now
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record NewTask(
            String method,
            String pool,
            byte[] data,
            @Nullable Object runAt) {}

    private final Database database;

    public TaskTable(Database database) {
        this.database = database;
    }

    /** Stores a call with one of the application's connections, in whatever transaction that has. */
    public void insert(Connection connection, NewTask task) throws SQLException {
        database.sessionOn(connection).run(insertionOf(task));
    }

    /** Stores a call with one of the extension's own connections. */
    public void insert(NewTask task) {
        database.run(insertionOf(task));
    }

    private Sql insertionOf(NewTask task) {
        Dialect dialect = database.dialect();
        return Sql.of(
                "insert into {schema}.pooled_tasks (task_instance, task_name, pool, format, task_data, execution_time, picked,"
                        + " consecutive_failures, version) values (?, ?, ?, ?, ?, ?, false, 0, 1)",
                newId(),
                task.method(),
                task.pool(),
                CallFormat.VERSION,
                task.data(),
                task.runAt() instanceof Instant time
                        ? Sql.of("greatest(?, ?)", dialect.now(), Micros.of(time))
                        : dueAfter(dialect, task.runAt() instanceof Duration delay ? delay : Duration.ZERO));
    }

    static Sql dueAfter(Dialect dialect, Duration delay) {
        return Sql.of("least(? + ?, ?)", dialect.now(), Micros.of(delay), Sql.literal(Micros.LATEST));
    }

    /** It begins with the time, so that new rows are next to each other in the index. */
    private static String newId() {
        UUID random = UUID.randomUUID();
        long high = System.currentTimeMillis() << BITS_AFTER_TIME | (char) random.getMostSignificantBits();
        return new UUID(high, random.getLeastSignificantBits()).toString();
    }
}
