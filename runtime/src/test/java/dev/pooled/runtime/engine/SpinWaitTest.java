package dev.pooled.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SpinWaitTest {

    private long now;
    private long clockStep;
    private long yieldNanos;
    private long completedPerYield;
    private long completed;
    private int yields;
    private int tests;

    private final SpinWait spin = new SpinWait(() -> now += clockStep, () -> completed, () -> {
        yields++;
        now += yieldNanos;
        completed += completedPerYield;
    });

    @Test
    void stopsAsSoonAsTheConditionHolds() {
        awaitMetAfter(3);

        assertThat(yields).isEqualTo(3);
    }

    @Test
    void givesUpAfterAFewYields() {
        awaitMetAfter(Integer.MAX_VALUE);

        assertThat(yields).isEqualTo(SpinWait.MAX_YIELDS);
    }

    @Test
    void triesLessAndLessOftenWhileItMissesAndAgainAfterAHit() {
        List<Integer> tried = IntStream.range(0, 16)
                .filter(i -> awaitMetAfter(Integer.MAX_VALUE) > 0)
                .boxed()
                .toList();
        assertThat(tried).containsExactly(0, 1, 3, 7, 15);

        List<Integer> hits =
                IntStream.range(0, 18).filter(i -> awaitMetAfter(1) > 0).boxed().toList();
        assertThat(hits).containsExactly(15, 16, 17);
    }

    @Test
    void busyWaitsForAWhileOnceYieldsKeepLosingTheCore() {
        loseCoreThreeTimes();
        clockStep = SpinWait.MAX_SPIN_NANOS / 10;

        assertThat(awaitMetAfter(Integer.MAX_VALUE)).isBetween(1, 10);
        assertThat(yields).isZero();

        now += SpinWait.SCARCITY_NANOS;
        awaitMetAfter(1);
        assertThat(yields).isOne();
    }

    @Test
    void aClockThatStandsStillDoesNotKeepItSpinning() {
        loseCoreThreeTimes();

        assertThat(awaitMetAfter(Integer.MAX_VALUE)).isBetween(1, 10_000);
    }

    @Test
    void aCoreThatWentToThePoolsOwnTasksWasNotLost() {
        completedPerYield = 1_000;
        loseCoreThreeTimes();

        awaitMetAfter(1);

        assertThat(yields).isOne();
    }

    private void loseCoreThreeTimes() {
        yieldNanos = SpinWait.LOST_CORE_NANOS;
        IntStream.range(0, 3).forEach(i -> awaitMetAfter(1));
        yieldNanos = 0;
        yields = 0;
    }

    /** Returns how often the condition was tested. */
    private int awaitMetAfter(int tries) {
        tests = 0;
        spin.await(this, ignored -> ++tests >= tries);
        return tests;
    }
}
