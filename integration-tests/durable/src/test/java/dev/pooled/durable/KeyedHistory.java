package dev.pooled.durable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What {@link KeyedLedger}'s producers did, and what its tasks saw.
 *
 * @param calls in the order in which each producer made them
 * @param reminders the numbers of the calls that are still stored
 */
record KeyedHistory(List<Call> calls, List<Step> steps, List<Long> reminders) {

    private static final Pattern LINE = Pattern.compile("(?m)^keyed (\\S+) (\\w+) (\\d) (\\d+) (true|false)$");
    private static final Pattern REMINDER = Pattern.compile("\"call\":(\\d+)");

    record Call(String producer, String kind, String key, long number, boolean committed) {}

    /** A row of {@code steps}. */
    record Step(String line, long call, long seen) {}

    static KeyedHistory of(Cluster cluster) {
        Map<Long, Call> calls = new TreeMap<>();
        cluster.nodes.forEach(node -> LINE.matcher(node.log())
                .results()
                .map(line -> new Call(
                        line.group(1),
                        line.group(2),
                        line.group(3),
                        Long.parseLong(line.group(4)),
                        line.group(5).equals("true")))
                .forEach(call -> calls.put(call.number(), call)));
        return new KeyedHistory(
                List.copyOf(calls.values()),
                cluster.database.rows("select line, call_id, seen from steps").stream()
                        .map(row -> new Step(row.get(0), Long.parseLong(row.get(1)), Long.parseLong(row.get(2))))
                        .toList(),
                cluster.database.rows("select task_data from pooled_tasks where task_name = 'remind'").stream()
                        .flatMap(row -> REMINDER.matcher(row.get(0)).results())
                        .map(number -> Long.valueOf(number.group(1)))
                        .toList());
    }

    List<String> anomalies() {
        List<String> found = new ArrayList<>();
        Map<String, List<Step>> lines = steps.stream().collect(Collectors.groupingBy(Step::line));
        lines.forEach((line, all) -> {
            if (line.startsWith("deliver")
                    && all.stream().map(Step::seen).distinct().count() < all.size()) {
                found.add("overlapped: " + line);
            }
            if (line.startsWith("deliver")
                    && all.stream().map(Step::call).distinct().count() < all.size()) {
                found.add("repeated: " + line);
            }
            if (line.startsWith("change")
                    && lines.getOrDefault(line.replace("change", "index"), List.of()).stream()
                            .noneMatch(index -> index.seen() == all.size())) {
                found.add("lost update: " + line);
            }
        });
        calls.stream()
                .collect(Collectors.groupingBy(call -> List.of(call.producer(), call.key())))
                .values()
                .forEach(ofOneKey -> {
                    checkDeliveries(
                            ofOneKey,
                            lines.getOrDefault("deliver " + ofOneKey.get(0).key(), List.of()),
                            found);
                    checkReminders(
                            ofOneKey.stream()
                                    .filter(call -> call.kind().matches("remind|cancel"))
                                    .toList(),
                            found);
                });
        return found;
    }

    private static void checkDeliveries(List<Call> calls, List<Step> line, List<String> found) {
        long before = -1;
        for (Call call : calls.stream()
                .filter(each -> each.kind().equals("deliver") && each.committed())
                .toList()) {
            Optional<Step> step =
                    line.stream().filter(each -> each.call() == call.number()).findFirst();
            if (step.isEmpty()) {
                found.add("lost: " + call);
            } else if (call.number() % KeyedLedger.FAILS_FOR_GOOD != 0) {
                if (step.get().seen() < before) {
                    found.add("out of order: " + call);
                }
                before = step.get().seen();
            }
        }
    }

    /** Whatever other tenants did with the same key, this one's last call decides. */
    private void checkReminders(List<Call> calls, List<String> found) {
        if (calls.isEmpty()) {
            return;
        }
        Call last = calls.get(calls.size() - 1);
        List<Long> stored =
                calls.stream().map(Call::number).filter(reminders::contains).toList();
        List<Long> expected = last.kind().equals("remind") ? List.of(last.number()) : List.of();
        if (last.committed() ? !stored.equals(expected) : stored.size() > 1) {
            found.add("wrong reminders: " + stored + " after " + last);
        }
    }
}
