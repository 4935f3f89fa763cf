package dev.pooled.runtime.durable.sql;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A claim for a database that cannot make it in one statement. Each step commits by itself. */
final class StepwiseClaim {

    /**
     * A task that may be claimed.
     *
     * @param round its place among the tasks that share its turn
     */
    private record Candidate(String method, RowVersion row, long untilDue, int priority, int round, int turn) {}

    private final Database database;
    private final Dialect dialect;
    private final ClaimRequest request;
    private final String replica;

    StepwiseClaim(Database database, ClaimRequest request, String replica) {
        this.replica = replica;
        this.database = database;
        this.dialect = database.dialect();
        this.request = request;
    }

    ClaimResult run(List<Sql> deletion) {
        int deleted =
                deletion.isEmpty() ? 0 : database.runAtomically(deletion).get(0).count();
        List<Candidate> candidates = findCandidates();
        List<Candidate> allDue = candidates.stream()
                .filter(candidate -> candidate.untilDue() <= 0)
                .toList();
        int lowestPriority = allDue.stream()
                .filter(candidate -> candidate.round() == request.window())
                .mapToInt(Candidate::priority)
                .min()
                .orElse(Integer.MAX_VALUE);
        List<RowVersion> due = allDue.stream()
                .filter(candidate -> candidate.priority() <= lowestPriority)
                .sorted(Comparator.comparingInt(Candidate::priority)
                        .thenComparingInt(Candidate::round)
                        .thenComparingInt(Candidate::turn))
                .map(Candidate::row)
                .toList();
        List<Claim> claims = new ArrayList<>();
        int tried = 0;
        while (tried < due.size() && claims.size() < request.limit()) {
            int next = Math.min(tried + request.limit() - claims.size(), due.size());
            claims.addAll(claim(due.subList(tried, next)));
            tried = next;
        }
        Duration untilNext = candidates.stream()
                .map(Candidate::untilDue)
                .filter(micros -> micros > 0)
                .min(Comparator.naturalOrder())
                .map(micros -> Duration.of(micros, ChronoUnit.MICROS))
                .orElse(null);
        Set<String> methodsDue = allDue.stream().map(Candidate::method).collect(Collectors.toSet());
        return new ClaimResult(deleted, claims, due.size(), methodsDue, untilNext);
    }

    /** One query for all methods, which takes no lock. */
    private List<Candidate> findCandidates() {
        List<ClaimRequest.Source> methods = request.methods();
        Sql now = dialect.now();
        Stream<Sql> ofEach = IntStream.range(0, methods.size())
                .mapToObj(index -> Sql.of(
                        "(select ? as method_index, task_instance, version, execution_time - ? as until_due from ? where task_name = ? and execution_time >= ? and ? ? fetch first ? rows only)",
                        Sql.literal(index),
                        now,
                        dialect.tasksBy("pooled_tasks_due"),
                        methods.get(index).id(),
                        methods.get(index).fromMicros(),
                        ClaimTable.IS_CLAIMABLE,
                        dialect.byDueTime(),
                        Sql.literal(request.window())));
        Map<List<Integer>, Integer> rounds = new HashMap<>();
        List<Row> rows =
                new ArrayList<>(database.run(Sql.join(" union all ", ofEach)).rows());
        rows.sort(Comparator.comparingLong(row -> row.number("until_due")));
        List<Candidate> candidates = new ArrayList<>();
        for (Row row : rows) {
            ClaimRequest.Source method = methods.get((int) row.number("method_index"));
            int round = rounds.merge(List.of(method.priority(), method.turn()), 1, Integer::sum);
            candidates.add(new Candidate(
                    method.id(), RowVersion.of(row), row.number("until_due"), method.priority(), round, method.turn()));
        }
        return candidates;
    }

    private List<Claim> claim(List<RowVersion> rows) {
        // A head that has lost its place keeps its version.
        Sql update = dialect.updateUnlocked(rows, ClaimTable.claimBy(replica), ClaimTable.IS_CLAIMABLE);
        if (database.run(update).count() == 0) {
            return List.of();
        }
        Set<RowVersion> asClaimed = rows.stream()
                .map(row -> new RowVersion(row.id(), row.version() + 1))
                .collect(Collectors.toSet());
        Sql read = Sql.of(
                "select ?, ? as clock from ? where task_instance in (?) and picked_by = ?",
                TaskRow.COLUMNS,
                dialect.now(),
                dialect.tasksBy("primary"),
                Sql.list(rows.stream().map(RowVersion::id)),
                replica);
        return database.run(read).map(Claim::of).stream()
                .filter(claim -> asClaimed.contains(claim.row()))
                .toList();
    }
}
