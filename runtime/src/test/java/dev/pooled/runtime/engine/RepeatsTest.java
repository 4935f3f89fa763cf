package dev.pooled.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.runtime.scheduler.Pace;
import dev.pooled.runtime.scheduler.Scheduling;
import dev.pooled.runtime.scheduler.Snapshot;
import dev.pooled.runtime.scheduler.Traits;
import java.util.List;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a brief item of a fan-out goes straight on to the next. */
class RepeatsTest {

    @AutoClose
    final Rig rig = new Rig();

    /** Repeats for up to five units, and is told the number of each. */
    private TestTask item(IntConsumer unit) {
        int[] done = {0};
        TestTask item =
                new TestTask(Traits.ITEM, () -> {
                    unit.accept(++done[0]);
                    return done[0];
                }) {
                    @Override
                    public boolean canRepeat() {
                        return done[0] < 5;
                    }
                };
        return rig.submit(item);
    }

    private static Object unitsOf(TestTask item) {
        assertThat(item.awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        return item.result();
    }

    @Test
    void eachUnitCountsAsATask() {
        rig.start(1, 1, 1);

        assertThat(unitsOf(item(unit -> {}))).isEqualTo(5);

        Snapshot stats = rig.engine.snapshot();
        assertThat(List.of(stats.submitted(), stats.completed(), stats.count(Outcome.SUCCEEDED)))
                .containsOnly(5L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"queued task", "pause", "rate", "slow unit", "smaller pool"})
    void itTakesItsTurnAgainAfter(String change) {
        rig.start(2, 2, 1);
        rig.block().awaitStart();
        Runnable action =
                switch (change) {
                    case "queued task" -> () -> rig.submit(rig.blocker(Traits.VOID));
                    case "pause" -> () -> rig.engine.setPaused(true);
                    case "rate" -> () -> rig.engine.setRates(new Scheduling.Rates(1_000, 0));
                    case "slow unit" -> () -> rig.host.skip(Pace.BRIEF_NANOS);
                    default -> () -> rig.engine.resize(new PoolLimits(1, 1, 1));
                };

        assertThat(unitsOf(item(unit -> {
                    if (unit == 2) {
                        action.run();
                    }
                })))
                .isEqualTo(2);
    }

    @Test
    void eachUnitHasItsOwnTimeoutAndNoInterruptOfAnother() {
        rig.runTimeout = 100;
        rig.start(1, 1, 1);

        TestTask item = item(unit -> {
            rig.host.advance(99);
            assertThat(Thread.currentThread().isInterrupted()).isFalse();
            Thread.currentThread().interrupt();
        });

        assertThat(unitsOf(item)).isEqualTo(5);
    }

    @Test
    void aUnitThatThrowsIsTheLast() {
        rig.start(1, 1, 1);
        RuntimeException failure = new IllegalStateException();

        TestTask item = item(unit -> {
            if (unit == 3) {
                throw failure;
            }
        });

        assertThat(item.awaitOutcome()).isEqualTo(Outcome.FAILED);
        assertThat(item.result()).isSameAs(failure);
        assertThat(rig.engine.snapshot().count(Outcome.SUCCEEDED)).isEqualTo(2);
    }

    @Test
    void aStoredTaskMayBeClaimedWhileAFanOutHasEverySlot() {
        rig.start(1, 1, 1);
        rig.submit(new TestTask(Traits.FAN_OUT, TestStage::new));
        rig.submit(rig.blocker(Traits.ITEM)).awaitStart();

        assertThat(rig.engine.roomForExternal(0, 0)).isOne();
    }

    @Test
    void aUnitThatTimesOutIsTheLast() {
        rig.runTimeout = 100;
        rig.start(1, 1, 1);

        assertThat(item(unit -> rig.host.advance(unit == 3 ? 100 : 0)).awaitOutcome())
                .isEqualTo(Outcome.TIMED_OUT);

        rig.awaitIdle();
        assertThat(rig.engine.snapshot().count(Outcome.SUCCEEDED)).isEqualTo(2);
        assertThat(rig.engine.snapshot().completed()).isEqualTo(3);
    }
}
