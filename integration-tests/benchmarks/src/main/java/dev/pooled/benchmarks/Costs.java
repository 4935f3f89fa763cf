package dev.pooled.benchmarks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/** Adds what JMH does not measure: the whole process's CPU time for each task, and the p99 of the tasks' waits. */
public class Costs implements InternalProfiler {

    static final String CPU = "cpu";
    static final String P99_WAIT = "p99";

    private static final long[] WAITS = new long[1 << 20];
    private static final AtomicInteger WAIT_COUNT = new AtomicInteger();

    private long cpuAtStart;

    static void recordWait(long nanos) {
        WAITS[WAIT_COUNT.getAndIncrement() % WAITS.length] = nanos;
    }

    @Override
    public String getDescription() {
        return "CPU time and waits";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        WAIT_COUNT.set(0);
        cpuAtStart = cpuNanos();
    }

    @Override
    public List<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        double cpu = (double) (cpuNanos() - cpuAtStart) / result.getMetadata().getAllOps();
        List<ScalarResult> costs = new ArrayList<>(List.of(new ScalarResult(CPU, cpu, "ns/op", AggregationPolicy.AVG)));
        long[] waits = Arrays.stream(WAITS, 0, Math.min(WAIT_COUNT.get(), WAITS.length))
                .sorted()
                .toArray();
        if (waits.length > 0) {
            costs.add(new ScalarResult(P99_WAIT, waits[waits.length * 99 / 100] / 1e3, "us", AggregationPolicy.AVG));
        }
        return costs;
    }

    private static long cpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }
}
