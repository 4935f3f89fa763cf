package dev.pooled.runtime.durable.sql;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A note that the line of a key has changed. Whoever stores, frees or removes a keyed row adds one in the same transaction.
 * That waits for nobody, and no crash can part the two.
 *
 * @param pool the one that the task was stored for
 * @param duplicateHash null unless there may be duplicates to merge
 */
public record WakeUp(String pool, String keyHash, @Nullable String duplicateHash) {

    static final Sql COLUMNS = Sql.of("pool, key_hash, duplicate_hash, duplicates");

    /** For a row of the tasks. Null if it has no key. */
    static @Nullable WakeUp of(Row task) {
        return task.has("key_hash")
                ? new WakeUp(
                        task.text("pool"),
                        task.text("key_hash"),
                        task.has("duplicates") ? task.textOrNull("duplicate_hash") : null)
                : null;
    }

    /** The statement that adds them, or none if there are none. */
    static List<Sql> insertions(Dialect dialect, Stream<WakeUp> wakeUps) {
        return insertions(dialect.nextNumber(), wakeUps);
    }

    /** Those that could not be acted on have negative ids. So they form a queue of their own, and hold no new ones up. */
    static List<Sql> postponements(Dialect dialect, Stream<WakeUp> wakeUps) {
        return insertions(Sql.of("0 - (?)", dialect.nextNumber()), wakeUps);
    }

    private static List<Sql> insertions(Sql id, Stream<WakeUp> wakeUps) {
        Sql values = Sql.join(
                ", ",
                wakeUps.distinct()
                        .map(each -> Sql.of("(?, ?, ?, ?)", each.pool, id, each.keyHash, each.duplicateHash)));
        return values.text().isEmpty()
                ? List.of()
                : List.of(Sql.of(
                        "insert into {schema}.pooled_wakeups (pool, id, key_hash, duplicate_hash) values ?", values));
    }
}
