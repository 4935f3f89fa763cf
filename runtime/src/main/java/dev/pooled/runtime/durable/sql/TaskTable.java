package dev.pooled.runtime.durable.sql;

import dev.pooled.Duplicates;
import dev.pooled.runtime.durable.format.CallFormat;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Adds the rows of new calls. It only ever inserts, and so waits for nobody. */
public final class TaskTable {

    private static final int BITS_AFTER_TIME = 16;

    private final Database database;
    private final Dialect dialect;

    public TaskTable(Database database) {
        this.database = database;
        this.dialect = database.dialect();
    }

    /** Stores a call in the transaction that one of the application's connections is in. */
    public void insertInTransaction(Connection connection, NewTask task) throws SQLException {
        database.sessionOn(connection).run(insertionsOf(task));
    }

    /** Stores a call at once, with one of the application's connections that is in no transaction. */
    public void insertAndCommit(Connection connection, NewTask task) throws SQLException {
        Session session = database.sessionOn(connection);
        if (task.key() == null && connection.getAutoCommit()) {
            session.run(insertionsOf(task));
        } else {
            Database.transact(connection, own -> session.run(insertionsOf(task)));
        }
    }

    /** Stores a call at once, with one of the extension's own connections. */
    public void insertAndCommit(NewTask task) {
        database.runAtomically(insertionsOf(task));
    }

    private List<Sql> insertionsOf(NewTask task) {
        Sql now = dialect.now();
        Sql due = task.runAt() instanceof Instant time
                ? Sql.of("greatest(?, ?)", now, Micros.of(time))
                : dueAfter(now, task.runAt() instanceof Duration delay ? delay : Duration.ZERO);
        Sql insert =
                Sql.of("insert into {schema}.pooled_tasks (task_instance, task_name, pool, format, task_data, picked,"
                        + " consecutive_failures, version, execution_time");
        Sql values = Sql.of(
                "?, ?, ?, ?, ?, false, 0, 1", newId(), task.method(), task.pool(), CallFormat.VERSION, task.data());
        NewTask.Key key = task.key();
        if (key == null) {
            return List.of(Sql.of("?) values (?, ?)", insert, values, due));
        }
        boolean merges = key.duplicates() != Duplicates.KEEP_ALL;
        List<Sql> statements = new ArrayList<>(WakeUp.insertions(
                dialect, Stream.of(new WakeUp(task.pool(), key.hash(), merges ? key.duplicateHash() : null))));
        BiFunction<Sql, Sql, Sql> ifDue =
                (then, otherwise) -> Sql.of("case when ? <= ? then ? else ? end", due, now, then, otherwise);
        statements.add(Sql.of(
                "?, stage, due_time, sequence_number, key_hash, duplicate_hash, duplicates) values (?, ? + ?, ?, ?, ?, ?, ?, ?)",
                insert,
                values,
                due,
                ifDue.apply(Stage.QUEUED.offset(), Stage.LATER.offset()),
                ifDue.apply(Stage.QUEUED.literal(), Stage.LATER.literal()),
                due,
                dialect.nextNumber(),
                key.hash(),
                key.duplicateHash(),
                merges ? key.duplicates().name() : null));
        return statements;
    }

    static Sql dueAfter(Sql now, Duration delay) {
        return delay.isZero() ? now : Sql.of("least(? + ?, ?)", now, Micros.of(delay), Sql.literal(Micros.LATEST));
    }

    /** It begins with the time, so that new rows are next to each other in the index. */
    private static String newId() {
        UUID random = UUID.randomUUID();
        long high = System.currentTimeMillis() << BITS_AFTER_TIME | (char) random.getMostSignificantBits();
        return new UUID(high, random.getLeastSignificantBits()).toString();
    }
}
