package dev.pooled.benchmarks;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;

/** Prints results as Markdown. Each figure is the median of its iterations, and a ratio above 1 favours the extension. */
final class Table {

    private Table() {}

    static void print(Collection<RunResult> results) {
        Map<String, List<RunResult>> byCase =
                results.stream().collect(Collectors.groupingBy(Table::caseOf, TreeMap::new, Collectors.toList()));
        System.out.println(
                "\n| Case | Contender | ns a task | Ratio | CPU ns | Bytes | p99 wait, us |\n|---|---|--:|--:|--:|--:|--:|");
        byCase.forEach((name, runs) -> {
            runs.sort(Comparator.comparing(Table::contenderOf));
            double own = contenderOf(runs.get(0)) == Contender.POOLED ? nanos(runs.get(0)) : Double.NaN;
            for (RunResult run : runs) {
                System.out.printf(
                        Locale.ROOT,
                        "| %s | %s | %,.0f | %.2f | %s | %s | %s |%n",
                        name,
                        contenderOf(run).title,
                        nanos(run),
                        nanos(run) / own,
                        figure(run, Costs.CPU),
                        figure(run, "gc.alloc.rate.norm"),
                        figure(run, Costs.P99_WAIT));
            }
        });
    }

    private static String caseOf(RunResult run) {
        BenchmarkParams params = run.getParams();
        return Stream.concat(
                        Stream.of(params.getBenchmark().replaceFirst(".*\\.", "")),
                        params.getParamsKeys().stream()
                                .filter(key -> !key.equals("contender"))
                                .map(params::getParam))
                .collect(Collectors.joining(", "));
    }

    private static Contender contenderOf(RunResult run) {
        return Contender.valueOf(Objects.requireNonNullElse(run.getParams().getParam("contender"), "POOLED"));
    }

    /** JMH gives the time as each caller sees it, and they call side by side. */
    private static double nanos(RunResult run) {
        return median(run.getPrimaryResult()) / run.getParams().getThreads();
    }

    private static String figure(RunResult run, String name) {
        Result<?> result = run.getSecondaryResults().get(name);
        return result == null ? "" : String.format(Locale.ROOT, "%,.0f", median(result));
    }

    private static double median(Result<?> result) {
        return result.getStatistics().getPercentile(50);
    }
}
