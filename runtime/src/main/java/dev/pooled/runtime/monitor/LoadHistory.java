package dev.pooled.runtime.monitor;

import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.Snapshot;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** A pool's figures and its threads' CPU time over the last few checks. */
final class LoadHistory {

    private static final int SAMPLES = 12;

    private record Sample(long time, Snapshot figures, long cpuNanos, long stalledNanos) {}

    private record ThreadTimes(long cpuNanos, long stalledNanos) {}

    private final Engine engine;
    private final boolean hasCpuTime;
    private final LongSupplier clock;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private Map<Thread, ThreadTimes> lastSeen = Map.of();
    private Sample latest;
    private boolean cpuKnown;
    private boolean stallsKnown;

    LoadHistory(Engine engine, boolean hasCpuTime, LongSupplier clock) {
        this.engine = engine;
        this.hasCpuTime = hasCpuTime;
        this.clock = clock;
        this.latest = new Sample(clock.getAsLong(), engine.snapshot(), 0, 0);
        samples.add(latest);
    }

    synchronized void sample() {
        Sample now = measure();
        if (now.figures().submitted() == samples.getFirst().figures().submitted()
                && now.figures().active() == 0) {
            // Quiet time before a load would only water its arrival rate down.
            samples.clear();
        }
        samples.addLast(now);
        if (samples.size() > SAMPLES) {
            samples.removeFirst();
        }
    }

    synchronized Load recentLoad() {
        Sample from = samples.getFirst();
        Sample to = measure();
        return new Load(
                to.time() - from.time(),
                from.figures(),
                to.figures(),
                cpuKnown ? to.cpuNanos() - from.cpuNanos() : -1,
                stallsKnown ? to.stalledNanos() - from.stalledNanos() : -1);
    }

    private Sample measure() {
        Snapshot figures = engine.snapshot();
        long cpu = latest.cpuNanos();
        long stalled = latest.stalledNanos();
        if (hasCpuTime
                && (figures.active() > 0
                        || figures.completed() != latest.figures().completed())) {
            Map<Thread, ThreadTimes> seen = readThreads();
            for (Map.Entry<Thread, ThreadTimes> thread : seen.entrySet()) {
                ThreadTimes before = lastSeen.getOrDefault(thread.getKey(), new ThreadTimes(0, 0));
                cpu += Math.max(thread.getValue().cpuNanos() - before.cpuNanos(), 0);
                stalled += Math.max(thread.getValue().stalledNanos() - before.stalledNanos(), 0);
            }
            lastSeen = seen;
        }
        latest = new Sample(clock.getAsLong(), figures, cpu, stalled);
        return latest;
    }

    private Map<Thread, ThreadTimes> readThreads() {
        Map<Thread, ThreadTimes> seen = new HashMap<>();
        for (Thread thread : engine.threads()) {
            if (thread instanceof MeasuredThread measured) {
                ThreadTimes times = new ThreadTimes(measured.cpuNanos(), measured.stalledNanos());
                cpuKnown |= times.cpuNanos() > 0;
                stallsKnown |= times.stalledNanos() > 0;
                seen.put(thread, times);
            }
        }
        return seen;
    }
}
