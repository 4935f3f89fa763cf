package dev.pooled.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import java.util.Arrays;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Uneven waits under 1,000 keys, of which a few get much of the work. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class OrderedWork {

    private static final int KEYS = 1_000;

    /** All other keys are quiet ones. */
    private static final int BUSY_KEYS = 100;

    private static final long ARRIVAL_NANOS = MICROSECONDS.toNanos(400);

    /** The exponent of Zipf's law. At 0.7 the busiest key has 4% of the tasks, and at 1 it has 13%. */
    @Param({"0.7", "1"})
    public double skew;

    private final Random random = new Random(1);
    private double[] weightsUpTo;
    private long due;

    @Setup
    public void weighKeys() {
        weightsUpTo = IntStream.rangeClosed(1, KEYS)
                .mapToDouble(rank -> Math.pow(rank, -skew))
                .toArray();
        Arrays.parallelPrefix(weightsUpTo, Double::sum);
    }

    @Setup(Level.Iteration)
    public void startClock() {
        due = System.nanoTime();
    }

    @Benchmark
    public void sustained(KeyedContest contest, Backpressure tasks, Caller caller) throws InterruptedException {
        tasks.call(contest.byKey.apply(keyOf(nextRank())), Jobs.unevenWait(random));
    }

    /** Tasks arrive at a little over a third of what the threads could do. Only the quiet keys' waits are recorded. */
    @Benchmark
    public void steady(KeyedContest contest, Backpressure tasks, Caller caller) throws InterruptedException {
        int rank = nextRank();
        Runnable work = Jobs.unevenWait(random);
        due += ARRIVAL_NANOS;
        Jobs.parkUntil(due);
        long arrived = due;
        tasks.call(contest.byKey.apply(keyOf(rank)), () -> {
            if (rank >= BUSY_KEYS) {
                Costs.recordWait(System.nanoTime() - arrived);
            }
            work.run();
        });
    }

    private int nextRank() {
        int found = Arrays.binarySearch(weightsUpTo, random.nextDouble(weightsUpTo[KEYS - 1]));
        return found < 0 ? -found - 1 : found;
    }

    /** A real key's hash code says nothing of how busy it is. */
    private static int keyOf(int rank) {
        return new SplittableRandom(rank).nextInt(Integer.MAX_VALUE);
    }
}
