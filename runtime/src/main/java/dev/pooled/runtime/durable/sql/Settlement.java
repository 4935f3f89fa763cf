package dev.pooled.runtime.durable.sql;

import static java.util.Objects.requireNonNull;

import dev.pooled.Duplicates;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One round of acting on a pool's wake-ups: it merges duplicates, and gives each woken key its heads. It runs in one transaction
 * under the lock of the pool's row, and is the only maker of heads. The wake-ups are read first, so the changes that they stand
 * for are seen, and exactly those that were read are deleted.
 */
final class Settlement {

    private static final int WAKE_UPS = 1_000;

    /** Both keep the statements short, and the replies within what a server can send to a replica that has frozen. */
    private static final int KEYS = 100;

    private static final int ROWS = 1_000;

    private final Session session;
    private final Dialect dialect;
    private final PoolRow pool;
    private final Map<String, Integer> limits;
    private final boolean ofPostponed;

    /** The pool, and any that {@linkplain MethodTable share their keys} with it. Their calls of a key form one line. */
    private final List<String> pools = new ArrayList<>();

    /** The keys that cannot be settled now, as when a row is locked. Each gets a new wake-up. */
    private final Set<WakeUp> postponed = new LinkedHashSet<>();

    /** The keys that need another round, though nothing is in their way. */
    private final Set<WakeUp> unfinished = new LinkedHashSet<>();

    /** It takes either new wake-ups or postponed ones. */
    Settlement(Session session, PoolRow pool, Map<String, Integer> limits, boolean ofPostponed) {
        this.ofPostponed = ofPostponed;
        this.session = session;
        this.dialect = pool.database().dialect();
        this.pool = pool;
        this.limits = limits;
    }

    KeyTable.Round run() throws SQLException {
        List<Result> start = session.run(
                List.of(pool.lock(), wakeUps(ofPostponed, WAKE_UPS), wakeUps(true, 1), MethodTable.SHARING_POOLS));
        List<String> others = MethodTable.sharingWith(pool.pool(), start.get(3).rows());
        pools.add(pool.pool());
        pools.addAll(others);

        List<Row> all = start.get(1).rows();
        List<Row> taken = takeSome(all);
        boolean more = taken.size() < all.size() || all.size() == WAKE_UPS;
        boolean hadPostponed = start.get(2).count() > 0;
        if (taken.isEmpty() || start.get(0).count() == 0 || !lockPools(others)) {
            return new KeyTable.Round(
                    taken.isEmpty() ? KeyTable.Next.DONE : KeyTable.Next.LATER,
                    Set.of(),
                    more && !ofPostponed,
                    hadPostponed);
        }
        return settle(taken, more, hadPostponed);
    }

    private boolean lockPools(List<String> names) throws SQLException {
        for (String name : names) {
            if (session.run(PoolRow.ofKeys(pool.database(), name).lock()).count() == 0) {
                return false;
            }
        }
        return true;
    }

    /** Tasks of a pool that this replica does not run keep their order. */
    private int maxRunning() {
        return pools.stream()
                .filter(limits::containsKey)
                .mapToInt(limits::get)
                .min()
                .orElse(1);
    }

    private KeyTable.Round settle(List<Row> taken, boolean more, boolean hadPostponed) throws SQLException {
        List<WakeUp> wakeUps = taken.stream()
                .map(row -> new WakeUp(pool.pool(), row.text("key_hash"), row.textOrNull("duplicate_hash")))
                .distinct()
                .toList();
        merge(wakeUps.stream().filter(wakeUp -> wakeUp.duplicateHash() != null).toList());
        List<KeyLine> lines = linesOf(wakeUps);
        List<KeyedRow> promoted =
                lines.stream().flatMap(line -> line.promoted().stream()).toList();

        List<Sql> changes = new ArrayList<>();
        changes.add(dialect.deleteWakeUps(
                pool.pool(), taken.stream().map(row -> row.number("id")).toList()));
        changes.addAll(WakeUp.insertions(dialect, unfinished.stream()));
        changes.addAll(WakeUp.postponements(dialect, postponed.stream()));
        changes.addAll(demotionOf(
                lines.stream().flatMap(line -> line.demoted().stream()).toList()));
        changes.addAll(promotionOf(promoted));
        session.run(changes);

        boolean inVain = ofPostponed && keysOf(postponed).containsAll(keysOf(wakeUps));
        return new KeyTable.Round(
                inVain
                        ? KeyTable.Next.LATER
                        : more || ofPostponed || !unfinished.isEmpty() ? KeyTable.Next.MORE : KeyTable.Next.DONE,
                promoted.stream().map(KeyedRow::method).collect(Collectors.toSet()),
                !unfinished.isEmpty() || (more && !ofPostponed && lines.stream().anyMatch(KeyLine::hasMore)),
                hadPostponed || !postponed.isEmpty());
    }

    private static Set<String> keysOf(Collection<WakeUp> wakeUps) {
        return wakeUps.stream().map(WakeUp::keyHash).collect(Collectors.toSet());
    }

    private Sql wakeUps(boolean negative, int limit) {
        return Sql.of(
                "select id, key_hash, duplicate_hash from {schema}.pooled_wakeups where pool = ? and ? ? fetch first ? rows only",
                pool.pool(),
                Sql.of(negative ? "id < 0" : "id > 0"),
                dialect.orderBy(List.of("pool"), "id", negative ? "desc" : "asc"),
                Sql.literal(limit));
    }

    private List<Row> takeSome(List<Row> wakeUps) {
        long limit = Math.max(Math.min(KEYS, ROWS / (3L * maxRunning())), 1);
        Set<String> distinct = new HashSet<>();
        return wakeUps.stream()
                .takeWhile(row -> {
                    distinct.add(row.text("key_hash") + row.textOrNull("duplicate_hash"));
                    return distinct.size() <= limit;
                })
                .toList();
    }

    private void merge(List<WakeUp> wakeUps) throws SQLException {
        if (wakeUps.isEmpty()) {
            return;
        }
        int each = ROWS / wakeUps.size();
        Map<String, List<KeyedRow>> groups = waitingDuplicates(wakeUps, each);
        groups.values()
                .removeIf(
                        group -> group.size() < 2 || group.get(group.size() - 1).duplicates() == null);
        Set<String> locked = lock(groups.values().stream().flatMap(List::stream));
        List<KeyedRow> displaced = new ArrayList<>();
        for (WakeUp wakeUp : wakeUps) {
            List<KeyedRow> group = groups.getOrDefault(wakeUp.duplicateHash(), List.of());
            if (!group.stream().allMatch(row -> locked.contains(row.row().id()))) {
                postponed.add(wakeUp);
            } else if (!group.isEmpty()) {
                int last = group.size() - 1;
                displaced.addAll(
                        group.get(last).duplicates() == Duplicates.KEEP_LAST
                                ? group.subList(0, last)
                                : group.subList(1, last + 1));
                if (group.size() > each) {
                    unfinished.add(wakeUp);
                }
            }
        }
        if (!displaced.isEmpty()) {
            session.run(dialect.deleteUnlocked(versionsOf(displaced)));
        }
    }

    /** The first few of each group and its last, in their order. */
    private Map<String, List<KeyedRow>> waitingDuplicates(List<WakeUp> wakeUps, int each) throws SQLException {
        List<String> hashes = wakeUps.stream()
                .map(wakeUp -> requireNonNull(wakeUp.duplicateHash()))
                .distinct()
                .toList();
        BiFunction<String, Integer, Sql> query = (direction, limit) -> dialect.forEach(
                hashes,
                hash -> Sql.of(
                        "select ? from ? where duplicate_hash = ? and key_hash is not null and ? ? fetch first ? rows only",
                        KeyedRow.COLUMNS,
                        dialect.tasksBy("pooled_tasks_duplicate"),
                        hash,
                        KeyedRow.HAS_NOT_BEGUN,
                        dialect.orderBy(List.of("duplicate_hash"), "sequence_number", direction),
                        Sql.literal(limit)));
        return read(List.of(query.apply("asc", each), query.apply("desc", 1)))
                .collect(Collectors.groupingBy(KeyedRow::duplicateHash));
    }

    private List<KeyLine> linesOf(List<WakeUp> wakeUps) throws SQLException {
        Set<String> unsettled =
                keysOf(Stream.concat(postponed.stream(), unfinished.stream()).toList());
        int maxRunning = maxRunning();

        List<String> keys = wakeUps.stream()
                .map(WakeUp::keyHash)
                .distinct()
                .filter(key -> !unsettled.contains(key))
                .toList();
        if (keys.isEmpty()) {
            return List.of();
        }
        // Each head may keep one of the queued rows from its turn, by being its duplicate.
        Map<String, List<KeyedRow>> rows = read(pools.stream()
                        .flatMap(name -> Stream.of(
                                first(name, keys, Stage.HEAD, Integer.MAX_VALUE),
                                first(name, keys, Stage.QUEUED, 2L * maxRunning)))
                        .toList())
                .collect(Collectors.groupingBy(row -> row.key().keyHash()));
        List<KeyLine> wanted = keys.stream()
                .map(key -> KeyLine.of(rows.getOrDefault(key, List.of()), maxRunning))
                .toList();
        Set<String> locked = lock(wanted.stream().flatMap(KeyLine::changed));
        List<KeyLine> possible =
                wanted.stream().map(line -> line.limitedTo(locked)).toList();
        for (int i = 0; i < keys.size(); i++) {
            if (!possible.get(i).equals(wanted.get(i))) {
                postponed.add(new WakeUp(pool.pool(), keys.get(i), null));
            }
        }
        return possible;
    }

    private Sql first(String pool, List<String> keys, Stage stage, long limit) {
        return dialect.forEach(
                keys,
                key -> Sql.of(
                        "select ? from ? where key_hash = ? and pool = ? and stage = ? ? fetch first ? rows only",
                        KeyedRow.COLUMNS,
                        dialect.tasksBy("pooled_tasks_key"),
                        key,
                        pool,
                        stage.literal(),
                        dialect.orderBy(List.of("key_hash", "pool", "stage"), "sequence_number", "asc"),
                        Sql.literal(limit)));
    }

    /** In the order in which they were stored. Of a row that two queries find, the later reading counts. */
    private Stream<KeyedRow> read(List<Sql> queries) throws SQLException {
        Map<String, KeyedRow> byId = new HashMap<>();
        session.run(queries)
                .forEach(result -> result.map(KeyedRow::of)
                        .forEach(row -> byId.put(row.row().id(), row)));
        return byId.values().stream().sorted(Comparator.comparingLong(KeyedRow::number));
    }

    /** Returns the ids of those that are as they were read, and that nobody else has locked. */
    private Set<String> lock(Stream<KeyedRow> rows) throws SQLException {
        List<RowVersion> versions = versionsOf(rows.toList());
        return versions.isEmpty()
                ? Set.of()
                : Set.copyOf(session.run(dialect.lockUnlocked(versions)).map(row -> row.text("locked_id")));
    }

    /** A new head is due now, which puts its key at the back of the pool's line. Those of one round are a microsecond apart. */
    private List<Sql> promotionOf(List<KeyedRow> rows) {
        Sql position =
                dialect.positionIn(rows.stream().map(row -> row.row().id()).toList());
        return update(
                rows,
                Sql.of(
                        "stage = ?, execution_time = ? - ? + ?",
                        Stage.HEAD.literal(),
                        dialect.now(),
                        rows.size(),
                        position));
    }

    private List<Sql> demotionOf(List<KeyedRow> rows) {
        return update(
                rows,
                Sql.of(
                        "stage = ?, execution_time = ? + coalesce(due_time, 0)",
                        Stage.QUEUED.literal(),
                        Stage.QUEUED.offset()));
    }

    private List<Sql> update(List<KeyedRow> rows, Sql assignments) {
        return rows.isEmpty() ? List.of() : List.of(dialect.updateUnlocked(versionsOf(rows), assignments, Sql.ALWAYS));
    }

    private static List<RowVersion> versionsOf(List<KeyedRow> rows) {
        return rows.stream().map(KeyedRow::row).toList();
    }
}
