package dev.pooled.runtime.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.PoolAlert;
import dev.pooled.PoolAlert.Kind;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.config.PoolSettings;
import dev.pooled.runtime.engine.Rig;
import dev.pooled.runtime.engine.TestStage;
import dev.pooled.runtime.engine.TestTask;
import dev.pooled.runtime.pool.ManagedPool;
import dev.pooled.runtime.pool.StoredBacklog;
import dev.pooled.runtime.report.StoredCounts;
import dev.pooled.runtime.scheduler.Scheduling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MonitorTest {

    @RegisterExtension
    final LogLines log = new LogLines();

    @AutoClose
    final Rig rig = new Rig();

    private final List<PoolAlert> alerts = new ArrayList<>();

    private StoredBacklog stored = StoredBacklog.NONE;

    private Monitor monitor(int core, int max, int queue) {
        PoolSettings settings = new PoolSettings(
                rig.start(core, max, queue),
                false,
                "",
                Duration.ZERO,
                new PoolSettings.Thresholds(0.8, 0.5, Duration.ofMinutes(5)),
                0);
        ManagedPool pool = new ManagedPool(settings, rig.engine, null, List.of(), null, false);
        pool.setStored(stored);
        return new Monitor(List.of(pool), alerts::add);
    }

    @Test
    void alertsOnceAfterTwoChecksAndSaysWhenItIsOver() {
        Monitor monitor = monitor(5, 5, 4);
        List<TestTask> tasks = rig.block(7);

        monitor.check();
        assertThat(alerts).isEmpty();
        monitor.check();
        monitor.check();
        assertThat(alerts).extracting(PoolAlert::kind).containsExactly(Kind.UTILIZATION, Kind.QUEUE_USAGE);

        tasks.forEach(TestTask::finish);
        rig.awaitIdle();
        monitor.check();
        monitor.check();
        assertThat(log.lines).hasSize(4).last().asString().startsWith("Pool test has recovered from QUEUE_USAGE");
    }

    @ParameterizedTest
    @ValueSource(strings = {"paused", "rate limit", "producers wait"})
    void aPoolThatHoldsTasksBackOnPurposeAdvisesNoLargerSizes(String reason) {
        rig.policy = reason.equals("producers wait") ? RejectionPolicy.BLOCK : RejectionPolicy.ABORT;
        Monitor monitor = monitor(2, 2, 4);
        rig.engine.setPaused(reason.equals("paused"));
        rig.engine.setRates(new Scheduling.Rates(reason.equals("rate limit") ? TimeUnit.HOURS.toNanos(1) : 0, 0));
        rig.block(4);

        monitor.check();
        monitor.check();

        assertThat(alerts)
                .isNotEmpty()
                .allSatisfy(
                        alert -> assertThat(alert.message()).contains(reason).doesNotContain("Raise"));
    }

    @Test
    void oneAlertNamesABoundedNumberOfStuckTasks() {
        Monitor monitor = monitor(HungTasks.MAX_NAMED + 3, HungTasks.MAX_NAMED + 3, 1);
        rig.block(HungTasks.MAX_NAMED + 3).forEach(TestTask::awaitStart);
        rig.host.advance(TimeUnit.MINUTES.toNanos(5));

        IntStream.range(0, 4).forEach(check -> monitor.check());

        assertThat(alerts).singleElement().satisfies(alert -> {
            assertThat(alert.message().lines().filter(line -> line.contains("has been running")))
                    .hasSize(HungTasks.MAX_NAMED);
            assertThat(alert.message()).contains("3 more tasks are stuck");
        });
    }

    @Test
    void storedTasksThatAreDueCountAsQueued() {
        stored = new StoredBacklog() {
            @Override
            public Optional<StoredCounts> counts() {
                return Optional.of(new StoredCounts(List.of(), 1838, 13.5));
            }

            @Override
            public boolean lacksRoom() {
                return true;
            }
        };
        Monitor monitor = monitor(5, 5, 4);
        rig.block(5);

        monitor.check();
        monitor.check();
        monitor.logStatus();

        assertThat(alerts).extracting(PoolAlert::kind).containsExactly(Kind.UTILIZATION, Kind.QUEUE_USAGE);
        assertThat(log.lines).hasSize(3).allMatch(line -> line.contains("1838 stored tasks due, the oldest for 13 s"));
    }

    @Test
    void busyThreadsWithAnEmptyQueueAreNoAlert() {
        Monitor monitor = monitor(5, 5, 4);
        rig.block(5);

        monitor.check();
        monitor.check();

        assertThat(alerts).isEmpty();
    }

    @Test
    void oneBurstOfRejectionsIsNoAlertButTwoRunningAre() {
        Monitor monitor = monitor(1, 1, 0);
        rig.block(2);
        monitor.check();
        monitor.check();
        rig.block();
        monitor.check();
        assertThat(alerts).extracting(PoolAlert::kind).doesNotContain(Kind.REJECTING);

        rig.block();
        monitor.check();

        assertThat(alerts).extracting(PoolAlert::kind).contains(Kind.REJECTING);
    }

    @Test
    void aHungTaskComesWithItsStack() {
        Monitor monitor = monitor(2, 2, 2);
        rig.block().awaitStart();
        rig.host.advance(TimeUnit.MINUTES.toNanos(5));

        monitor.check();
        monitor.check();

        assertThat(alerts).singleElement().satisfies(alert -> {
            assertThat(alert.kind()).isEqualTo(Kind.HUNG);
            assertThat(alert.message()).contains("Test#task for 300 s", "TestTask.run");
        });
    }

    @Test
    void aReturnedStageThatNeverEndsIsHungToo() {
        Monitor monitor = monitor(2, 2, 2);
        rig.run(TestStage::new);
        Rig.eventually(() -> assertThat(rig.engine.snapshot().pendingStages()).isOne());
        rig.host.advance(TimeUnit.MINUTES.toNanos(5));

        monitor.check();
        monitor.check();

        assertThat(alerts).singleElement().satisfies(alert -> {
            assertThat(alert.kind()).isEqualTo(Kind.HUNG);
            assertThat(alert.message()).contains("the stage returned by Test#task for 300 s", "run-timeout");
        });
    }

    @Test
    void theStatusIsOneLineAPool() {
        Monitor monitor = monitor(1, 1, 1);
        rig.block(3);

        monitor.logStatus();

        assertThat(log.lines)
                .containsExactly("Pool test: active=1, threads=1, core=1, max=1, queued=1/1, completed=0, rejected=1");
    }
}
