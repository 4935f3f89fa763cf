package dev.pooled.runtime.advice;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.SizingAdvice;
import dev.pooled.runtime.config.PoolSettings;
import dev.pooled.runtime.engine.Rig;
import dev.pooled.runtime.engine.TestTask;
import dev.pooled.runtime.pool.ManagedPool;
import dev.pooled.runtime.scheduler.Scheduling;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The advice of a real engine, whose tasks each take a second of a fake clock. */
class BusyPeriodTest {

    @AutoClose
    final Rig rig = new Rig();

    private ManagedPool pool;

    private void start(int threads, int queue) {
        PoolSettings settings = new PoolSettings(
                rig.start(threads, threads, queue),
                false,
                "",
                Duration.ZERO,
                new PoolSettings.Thresholds(1, 1, Duration.ofDays(1)),
                0);

        pool = new ManagedPool(settings, rig.engine, null, List.of(), null, false);
    }

    /** Makes the calls at once, and lets the pool work them off in rounds of a second, with a check after each. */
    private void burst(int calls) {
        Deque<TestTask> accepted = new ArrayDeque<>(rig.block(calls));
        accepted.removeIf(task -> task.outcome() != null);
        int threads = rig.engine.snapshot().limits().maxSize();
        while (!accepted.isEmpty()) {
            List<TestTask> round = Stream.generate(accepted::poll)
                    .limit(Math.min(threads, accepted.size()))
                    .toList();
            round.forEach(TestTask::awaitStart);
            rig.host.advance(SECONDS.toNanos(1));
            round.forEach(TestTask::finish);
            round.forEach(TestTask::awaitOutcome);
            pool.sampleLoad();
        }
    }

    private void stayQuiet(int checks) {
        for (int i = 0; i < checks; i++) {
            rig.host.advance(SECONDS.toNanos(5));
            pool.sampleLoad();
        }
    }

    private int advisedSize() {
        return advice().limits().orElseThrow().maxSize();
    }

    @Test
    void theAdviceAfterABurstOutlastsQuietTimeAndATrickle() {
        start(40, 0);
        stayQuiet(3);
        burst(40);
        SizingAdvice first = advice();

        stayQuiet(1_000);
        for (int i = 0; i < 30; i++) {
            burst(1);
        }

        assertThat(advisedSize()).isEqualTo(50);
        assertThat(advice()).isEqualTo(first);
        assertThat(first.explanation())
                .contains("The last busy period was between", "had work for 1.000 s", "40 tasks arrived");
    }

    @Test
    void aLaterBusyPeriodReplacesIt() {
        start(40, 0);
        burst(40);
        stayQuiet(2);
        burst(20);

        assertThat(advisedSize()).isEqualTo(25);
    }

    @ParameterizedTest
    @CsvSource({"34, 35", "0, 69"})
    void refusedWorkIsDemand(int queue, int refused) {
        start(1, queue);
        burst(70);
        stayQuiet(20);

        assertThat(advisedSize()).isGreaterThan(20);
        assertThat(advice().explanation()).contains("70 tasks arrived, of which " + refused + " were turned away");
    }

    @Test
    void aBodyThatNeverReturnsDoesNotMakeQuietTimeCount() {
        start(41, 0);
        rig.block().awaitStart();
        stayQuiet(1_000);
        burst(40);

        assertThat(advisedSize()).isEqualTo(50);
    }

    @Test
    void manyBriefTasksDoNotHideALaterLoad() {
        start(40, 0);
        IntStream.range(0, 500).forEach(i -> rig.run(() -> i).awaitOutcome());
        stayQuiet(2);
        burst(20);

        assertThat(advisedSize()).isEqualTo(25);
    }

    @Test
    void aRateLimitThatIsNeverReachedIsNoReasonToStaySmall() {
        start(1, 100);
        rig.engine.setRates(new Scheduling.Rates(1_000, 0));
        burst(30);

        assertThat(advisedSize()).isGreaterThan(10);
    }

    @Test
    void aPauseRaisesNothing() {
        start(1, 100);
        pool.setPaused(true);
        pool.setPaused(false);
        burst(30);

        assertThat(advisedSize()).isOne();
        assertThat(advice().explanation()).contains("A pause held tasks back");
    }

    /** With this many processors, the real CPU time that the threads use sets no cap. */
    private SizingAdvice advice() {
        return pool.adviceFor(10_000);
    }
}
