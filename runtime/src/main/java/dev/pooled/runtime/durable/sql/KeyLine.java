package dev.pooled.runtime.durable.sql;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What has to change so that the right tasks of one key are its heads: those that have begun, and then the due ones that were
 * stored first, unless a duplicate is among the heads.
 *
 * @param promoted in their order
 * @param demoted heads that have not begun, and that an earlier call has overtaken by falling due or committing
 * @param hasMore whether any task is left waiting
 */
record KeyLine(List<KeyedRow> promoted, List<KeyedRow> demoted, boolean hasMore) {

    /** The rows are all of the key's heads, and the first of those that are queued. */
    static KeyLine of(List<KeyedRow> rows, int maxRunning) {
        List<KeyedRow> heads = new ArrayList<>(
                rows.stream().filter(row -> row.isHead() && row.hasBegun()).toList());
        List<KeyedRow> waiting = rows.stream()
                .filter(row -> !(row.isHead() && row.hasBegun()))
                .sorted(Comparator.comparingLong(KeyedRow::number))
                .toList();
        List<KeyedRow> promoted = new ArrayList<>();
        List<KeyedRow> demoted = new ArrayList<>();
        for (KeyedRow row : waiting) {
            boolean getsKey = heads.size() < maxRunning && heads.stream().noneMatch(row::excludes);
            if (getsKey) {
                heads.add(row);
            }
            if (getsKey != row.isHead()) {
                (getsKey ? promoted : demoted).add(row);
            }
        }
        return new KeyLine(promoted, demoted, rows.size() > heads.size());
    }

    Stream<KeyedRow> changed() {
        return Stream.concat(promoted.stream(), demoted.stream());
    }

    /** As much of it as can be done with the rows that could be locked. No call goes past one that could not. */
    KeyLine limitedTo(Set<String> locked) {
        Predicate<KeyedRow> isLocked = row -> locked.contains(row.row().id());
        return demoted.stream().allMatch(isLocked)
                ? new KeyLine(promoted.stream().takeWhile(isLocked).toList(), demoted, hasMore)
                : new KeyLine(List.of(), List.of(), hasMore);
    }
}
