package dev.pooled.runtime.advice;

import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.scheduler.Snapshot;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** A pool's figures and its threads' CPU time at recent checks, and the last busy period among them. */
public final class LoadHistory {

    /** Checks that found the pool quiet do not count against this. */
    private static final int SAMPLES = 120;

    private static final int LONGEST_PERIOD = 12;

    /** An interval is busy if it has at least this share of the arrivals, or of the run time, of the busiest. */
    private static final double BUSY_SHARE = 0.25;

    private record Sample(long time, Instant instant, Snapshot figures, long cpuNanos, StallSampler.Totals stalls) {}

    private final Engine engine;
    private final StallSampler stalls;
    private final boolean hasCpuTime;
    private final LongSupplier clock;
    private final List<Sample> samples = new ArrayList<>();

    private Map<Thread, Long> cpuByThread = Map.of();
    private Sample latest;

    public LoadHistory(Engine engine, StallSampler stalls, boolean hasCpuTime, LongSupplier clock) {
        this.engine = engine;
        this.stalls = stalls;
        this.hasCpuTime = hasCpuTime;
        this.clock = clock;
        this.latest = new Sample(clock.getAsLong(), Instant.now(), engine.snapshot(), 0, stalls.totals());
        samples.add(latest);
    }

    public synchronized void sample() {
        Sample now = measure();
        int last = samples.size() - 1;
        if (!isQuietBetween(samples.get(last), now) && hasCpuTime) {
            stalls.startRound();
        }
        if (last > 0 && isQuietBetween(samples.get(last - 1), now)) {
            samples.remove(last);
        }
        samples.add(now);
        if (samples.size() > SAMPLES) {
            samples.remove(0);
        }
    }

    private static boolean isQuietBetween(Sample from, Sample to) {
        return from.figures().submitted() == to.figures().submitted()
                && from.figures().completed() == to.figures().completed();
    }

    /** The last run of busy intervals that has enough tasks. If none has, it is all that is remembered. */
    public synchronized Load lastBusyPeriod() {
        List<Sample> all = new ArrayList<>(samples);
        all.add(measure());
        IntPredicate busy = busyIntervalsOf(all);
        for (int last = all.size() - 1; last > 0; last--) {
            int first = last;
            while (first > Math.max(last - LONGEST_PERIOD, 0) && busy.test(first)) {
                first--;
            }
            Load period = between(all.get(first), workedOff(all, last));
            if (first < last && period.hasEnoughTasks()) {
                return period;
            }
        }
        return between(all.get(0), latest);
    }

    /** Interval i ends at sample i. One in which tasks were turned away is busy too. */
    private static IntPredicate busyIntervalsOf(List<Sample> all) {
        long[] arrivals = increases(all, Snapshot::submitted);
        long[] runNanos = increases(all, Snapshot::runNanos);
        long[] lost = increases(all, Snapshot::lost);
        double manyArrivals = BUSY_SHARE * Arrays.stream(arrivals).max().orElseThrow();
        double muchWork = BUSY_SHARE * Arrays.stream(runNanos).max().orElseThrow();
        return i -> arrivals[i] > 0 && (arrivals[i] >= manyArrivals || runNanos[i] > muchWork || lost[i] > 0);
    }

    private static long[] increases(List<Sample> all, ToLongFunction<Snapshot> figure) {
        return IntStream.range(0, all.size())
                .mapToLong(i -> figure.applyAsLong(all.get(i).figures())
                        - figure.applyAsLong(all.get(Math.max(i - 1, 0)).figures()))
                .toArray();
    }

    /** The first sample by which as many tasks had ended as had arrived by the given one, or else the latest. */
    private Sample workedOff(List<Sample> all, int index) {
        long arrived = all.get(index).figures().submitted();
        return all.stream()
                .skip(index)
                .filter(sample -> sample.figures().ended() >= arrived)
                .findFirst()
                .orElse(latest);
    }

    private static Load between(Sample from, Sample to) {
        double stalledShare =
                (double) (to.stalls().stalledNanos() - from.stalls().stalledNanos())
                        / (to.stalls().runNanos() - from.stalls().runNanos());
        Instant ended = from.instant().plusNanos(Math.max(to.figures().busyUntil() - from.time(), 0));
        return new Load(
                from.instant(), ended, from.figures(), to.figures(), to.cpuNanos() - from.cpuNanos(), stalledShare);
    }

    private Sample measure() {
        Snapshot figures = engine.snapshot();
        boolean worked =
                figures.active() > 0 || figures.completed() != latest.figures().completed();
        long cpu = latest.cpuNanos() + (hasCpuTime && worked ? cpuSinceLastReading() : 0);
        latest = new Sample(clock.getAsLong(), Instant.now(), figures, cpu, stalls.totals());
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
