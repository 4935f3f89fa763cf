package dev.pooled.runtime.scheduler;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.PoolStats;
import java.util.List;

/**
 * An engine's figures at one moment.
 *
 * @param retrying the tasks that keep a place in the queue while they wait for another attempt
 * @param pendingStages the tasks whose returned stage is unfinished
 * @param keptPlaces the places of fan-outs, and of tasks that may be retried when their returned stage ends
 * @param blocked the submitters that have had to wait for room
 * @param completed the bodies that have returned or thrown
 * @param waitNanos how long those waited to start, in all
 * @param keyWaitNanos the part of that in which stored tasks waited for their keys
 * @param runNanos how long those ran, in all
 * @param busyNanos for how long the pool has had tasks, up to the end of the last body
 * @param busyUntil the time up to which that is counted
 * @param pauses how often the pool has been paused
 * @param paced the starts that came as soon as a rate limit allowed
 * @param outcomes the count of each outcome, by ordinal
 */
public record Snapshot(
        PoolLimits limits,
        int threads,
        int active,
        int queued,
        int retrying,
        int pendingStages,
        int keptPlaces,
        long submitted,
        long callerRuns,
        long retries,
        long blocked,
        long completed,
        long waitNanos,
        long keyWaitNanos,
        long runNanos,
        long busyNanos,
        long busyUntil,
        boolean paused,
        long pauses,
        boolean waitsForRate,
        long paced,
        List<Long> outcomes)
        implements PoolStats {

    @Override
    public long count(Outcome outcome) {
        return outcomes.get(outcome.ordinal());
    }

    public int placesTaken() {
        return queued + retrying;
    }

    /** The tasks that were turned away. */
    public long refused() {
        return count(Outcome.REJECTED) + count(Outcome.DISCARDED);
    }

    /** The tasks that were turned away or waited in vain. */
    public long lost() {
        return refused() + count(Outcome.EXPIRED);
    }

    /** The tasks that have an outcome. */
    public long ended() {
        return outcomes.stream().mapToLong(Long::longValue).sum();
    }

    @Override
    public String toString() {
        return "active=" + active + ", threads=" + threads + ", core=" + limits.coreSize() + ", max="
                + limits.maxSize() + ", queued=" + queued + "/" + limits.queueCapacity()
                + (retrying > 0 ? ", waiting to retry=" + retrying : "")
                + (keptPlaces > 0 ? ", places kept by fan-outs and by stages that may be retried=" + keptPlaces : "")
                + ", completed=" + completed
                + ", rejected=" + refused();
    }
}
