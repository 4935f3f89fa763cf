package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class PaceTest {

    private final Pace pace = new Pace();

    @Test
    void tasksCountAsTinyOnlyAfterALongRunOfThem() {
        record(Pace.TINY_STREAK - 1, 0);
        assertThat(pace.isTiny()).isFalse();

        record(1, 0);
        assertThat(pace.isTiny()).isTrue();
    }

    @Test
    void aShortInterruptionIsForgivenButALongTaskIsNot() {
        record(2 * Pace.TINY_STREAK, 0);

        record(1, MICROSECONDS.toNanos(50));
        assertThat(List.of(pace.isTiny(), pace.isBrief())).containsExactly(true, false);

        record(1, SECONDS.toNanos(60));
        record(Pace.TINY_STREAK - 1, 0);
        assertThat(pace.isTiny()).isFalse();
        record(1, 0);
        assertThat(pace.isTiny()).isTrue();
    }

    @Test
    void briefTasksAreNotTinyOnes() {
        record(2 * Pace.TINY_STREAK, 0);

        record(100, MICROSECONDS.toNanos(3));

        assertThat(List.of(pace.isTiny(), pace.isBrief())).containsExactly(false, true);
    }

    private void record(int tasks, long runNanos) {
        for (int i = 0; i < tasks; i++) {
            pace.record(runNanos);
        }
    }
}
