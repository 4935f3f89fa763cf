package dev.pooled.runtime.monitor;

import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.Snapshot;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** A pool's figures and its threads' CPU time over the last few checks. */
final class LoadHistory {

    private static final int SAMPLES = 12;

    private record Sample(long time, Snapshot figures, long cpuNanos, StallSampler.Totals stalls) {}

    private final Engine engine;
    private final StallSampler stalls;
    private final boolean hasCpuTime;
    private final LongSupplier clock;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private Map<Thread, Long> cpuByThread = Map.of();
    private Sample latest;

    LoadHistory(Engine engine, StallSampler stalls, boolean hasCpuTime, LongSupplier clock) {
        this.engine = engine;
        this.stalls = stalls;
        this.hasCpuTime = hasCpuTime;
        this.clock = clock;
        this.latest = new Sample(clock.getAsLong(), engine.snapshot(), 0, stalls.totals());
        samples.add(latest);
    }

    synchronized void sample() {
        Sample now = measure();
        if (now.figures().submitted() == samples.getFirst().figures().submitted()
                && now.figures().active() == 0) {
            // Quiet time before a load would only water its arrival rate down.
            samples.clear();
        } else if (hasCpuTime) {
            stalls.startRound();
        }
        samples.addLast(now);
        if (samples.size() > SAMPLES) {
            samples.removeFirst();
        }
    }

    synchronized Load recentLoad() {
        Sample from = samples.getFirst();
        Sample to = measure();
        double stalledShare =
                (double) (to.stalls().stalledNanos() - from.stalls().stalledNanos())
                        / (to.stalls().runNanos() - from.stalls().runNanos());
        return new Load(
                to.time() - from.time(), from.figures(), to.figures(), to.cpuNanos() - from.cpuNanos(), stalledShare);
    }

    private Sample measure() {
        Snapshot figures = engine.snapshot();
        boolean worked =
                figures.active() > 0 || figures.completed() != latest.figures().completed();
        long cpu = latest.cpuNanos() + (hasCpuTime && worked ? cpuSinceLastReading() : 0);
        latest = new Sample(clock.getAsLong(), figures, cpu, stalls.totals());
        return latest;
    }

    @SuppressWarnings("deprecation")
    private long cpuSinceLastReading() {
        ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
        Map<Thread, Long> seen = new HashMap<>();
        long used = 0;
        for (Thread thread : jvm.isThreadCpuTimeSupported() ? engine.threads() : List.<Thread>of()) {
            // Negative for a thread that has just ended.
            long cpu = Math.max(jvm.getThreadCpuTime(thread.getId()), 0);
            used += Math.max(cpu - cpuByThread.getOrDefault(thread, 0L), 0);
            seen.put(thread, cpu);
        }
        cpuByThread = seen;
        return used;
    }
}
