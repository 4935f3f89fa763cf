package dev.pooled.durable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * What the producers of {@link Ledger} were told, and what the database has at the end.
 *
 * @param effects how often each effect of each call was written
 * @param rowsLeft the tasks that are still stored
 */
record History(Map<Long, Told> calls, Map<Long, Map<String, Integer>> effects, long rowsLeft) {

    private static final Pattern LINE = Pattern.compile("(?m)^history (\\d+) ([A-Z_]+)[ \\r\\n]");

    /** What a producer has learned of its call. */
    enum Told {
        COMMITTED,
        ROLLED_BACK,
        MAYBE_COMMITTED,
        /** With no transaction. */
        STORED,
        MAYBE_STORED,
        /** Its process died first. */
        NOTHING
    }

    static History of(Cluster cluster) {
        Map<Long, Told> calls = new TreeMap<>();
        cluster.nodes.forEach(node -> LINE.matcher(node.log())
                .results()
                .forEach(line -> calls.put(Long.valueOf(line.group(1)), Told.valueOf(line.group(2)))));
        Map<Long, Map<String, Integer>> effects = new TreeMap<>();
        for (List<String> row : cluster.database.rows("select call_id, effect from effects")) {
            effects.computeIfAbsent(Long.valueOf(row.get(0)), call -> new HashMap<>())
                    .merge(row.get(1), 1, Integer::sum);
        }
        return new History(calls, effects, rowsLeftIn(cluster));
    }

    /** Reminders are not due for an hour. */
    static long rowsLeftIn(Cluster cluster) {
        return cluster.database.number("select count(*) from pooled_tasks where task_name <> 'remind'");
    }

    List<String> anomalies() {
        List<String> found = new ArrayList<>();
        Set<Long> all = new TreeSet<>(calls.keySet());
        all.addAll(effects.keySet());
        for (long call : all) {
            Map<String, Integer> written = effects.getOrDefault(call, Map.of());
            Told told = calls.getOrDefault(call, Told.NOTHING);
            anomalyOf(told, written)
                    .ifPresent(anomaly -> found.add(anomaly + ": call " + call + ", " + told + ", " + written));
        }
        if (rowsLeft > 0) {
            found.add("stranded: " + rowsLeft + " rows");
        }
        return found;
    }

    private static Optional<String> anomalyOf(Told told, Map<String, Integer> written) {
        boolean inTransaction = told == Told.COMMITTED || told == Told.MAYBE_COMMITTED;
        if ((told == Told.ROLLED_BACK && !written.isEmpty())
                || (inTransaction && !written.isEmpty() && !written.containsKey("call"))) {
            return Optional.of("ran without a commit");
        }
        boolean mustRun = told == Told.COMMITTED || told == Told.STORED || !written.isEmpty();
        if (mustRun && !written.keySet().containsAll(Set.of("book", "confirm", "announce"))) {
            return Optional.of("lost");
        }
        return mustRun && written.get("book") + written.get("confirm") > 2 ? Optional.of("repeated") : Optional.empty();
    }

    /** The runs beyond the first of tasks that have no transaction. */
    int repeatedAnnouncements() {
        return effects.values().stream()
                .mapToInt(written -> written.getOrDefault("announce", 1) - 1)
                .sum();
    }
}
