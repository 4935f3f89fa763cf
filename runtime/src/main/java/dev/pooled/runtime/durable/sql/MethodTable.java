package dev.pooled.runtime.durable.sql;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The pools that keyed methods have in the builds that are running. When a deploy moves a method, its calls are stored for two
 * pools for a while. Those then share their keys, until the old build is gone and its calls have been moved to the new pool.
 */
public final class MethodTable {

    /** Finds each two pools that have a method in common, in both orders. */
    static final Sql SHARING_POOLS =
            Sql.of("select distinct a.pool as one_pool, b.pool as other_pool from {schema}.pooled_methods a"
                    + " join {schema}.pooled_methods b on a.task_name = b.task_name and a.pool <> b.pool");

    private record Entry(String method, String pool) {

        static Entry of(Row row) {
            return new Entry(row.text("task_name"), row.text("pool"));
        }

        Sql condition() {
            return Sql.of("task_name = ? and pool = ?", method, pool);
        }
    }

    private final Database database;
    private final Dialect dialect;
    private final Map<String, String> pools;

    /** The map has the pool of each of this build's methods whose calls have keys. */
    public MethodTable(Database database, Map<String, String> pools) {
        this.database = database;
        this.dialect = database.dialect();
        this.pools = pools;
    }

    /** The other pools that share their keys with one, also by way of a third, from the rows of {@link #SHARING_POOLS}. */
    static List<String> sharingWith(String pool, List<Row> pairs) {
        List<String> found = new ArrayList<>(List.of(pool));
        for (int i = 0; i < found.size(); i++) {
            for (Row pair : pairs) {
                if (pair.text("one_pool").equals(found.get(i)) && !found.contains(pair.text("other_pool"))) {
                    found.add(pair.text("other_pool"));
                }
            }
        }
        return found.subList(1, found.size());
    }

    /** Says that this build is running. That has to be done before it stores a call, and then again at intervals. */
    public void register() {
        if (pools.isEmpty()) {
            return;
        }
        List<Entry> own = pools.entrySet().stream()
                .map(each -> new Entry(each.getKey(), each.getValue()))
                .toList();
        database.runUnlessContended(Sql.of(
                "update {schema}.pooled_methods set last_seen = ? where ?",
                dialect.now(),
                Sql.join(" or ", own.stream().map(Entry::condition))));
        Set<Entry> known = Set.copyOf(find(Sql.ALWAYS));
        List<Entry> missing =
                own.stream().filter(entry -> !known.contains(entry)).toList();
        missing.stream()
                .map(Entry::pool)
                .distinct()
                .forEach(pool -> PoolRow.ofKeys(database, pool).addIfMissing());
        missing.forEach(entry -> database.runUnlessContended(Sql.of(
                "insert into {schema}.pooled_methods (task_name, pool, last_seen) values (?, ?, ?)",
                entry.method(),
                entry.pool(),
                dialect.now())));
    }

    /** Forgets what no build has registered for this long, once its calls have run or have been moved to the method's new pool. */
    public void forgetUnseen(Duration silence) {
        Sql unseen = Sql.of("last_seen < ? - ?", dialect.now(), Sql.literal(Micros.of(silence)));
        StoredTasks tasks = new StoredTasks(database, null);
        for (Entry entry : find(unseen)) {
            TaskFilter calls = TaskFilter.ALL.methods(List.of(entry.method())).keyedIn(entry.pool());
            String pool = pools.getOrDefault(entry.method(), entry.pool());
            if (!pool.equals(entry.pool())) {
                tasks.change(new StoredTasks.Change.Move(pool), calls, null, woken -> {});
            }
            if (tasks.count(calls) == 0) {
                database.runUnlessContended(
                        Sql.of("delete from {schema}.pooled_methods where ? and ?", entry.condition(), unseen));
            }
        }
    }

    private List<Entry> find(Sql condition) {
        return database.run(Sql.of("select task_name, pool from {schema}.pooled_methods where ?", condition))
                .map(Entry::of);
    }
}
