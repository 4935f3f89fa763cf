package dev.pooled.runtime.advice;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.SizingAdvice;
import dev.pooled.runtime.scheduler.Snapshot;
import java.io.IOException;
import java.io.StringReader;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class AdvisorTest {

    private static final long MILLI = 1_000_000;

    private static final PoolLimits LIMITS = new PoolLimits(4, 20, 50);

    private RejectionPolicy policy = RejectionPolicy.CALLER_RUNS;
    private boolean limitsRate;
    private boolean hasSharedRate;
    private long storedWaitMillis;
    private long keyWaitMillis;
    private long busySeconds = 10;

    /** Ten seconds on two processors, in which each task ran for 10 ms. */
    private SizingAdvice advise(long tasks, long blocked, long cpuMillisEach, double stalledShare) {
        Load load = new Load(
                Instant.EPOCH,
                Instant.EPOCH.plusSeconds(10),
                after(0, 0, 0),
                after(busySeconds, tasks, blocked),
                tasks * cpuMillisEach * MILLI,
                stalledShare);
        return new Advisor(
                        "mail",
                        load,
                        load.to(),
                        new Advisor.Rules(policy, hasSharedRate, storedWaitMillis > 0, 1000),
                        2)
                .advise();
    }

    /** Under a rate limit, each task has been queued for a second. */
    private Snapshot after(long seconds, long tasks, long blocked) {
        long waited = limitsRate ? SECONDS.toNanos(tasks) : tasks * storedWaitMillis * MILLI;
        return new Snapshot(
                LIMITS,
                4,
                0,
                0,
                0,
                0,
                0,
                tasks,
                0,
                0,
                blocked,
                tasks,
                waited,
                tasks * keyWaitMillis * MILLI,
                tasks * 10 * MILLI,
                SECONDS.toNanos(seconds),
                0,
                false,
                0,
                false,
                limitsRate ? tasks : 0,
                Collections.nCopies(Outcome.values().length, 0L));
    }

    @Test
    void raisesNothingUnderThePolicyBlock() {
        policy = RejectionPolicy.BLOCK;

        assertThat(advise(20_000, 3_000, 1, 0).limits()).contains(LIMITS);
    }

    @Test
    void raisesNothingUnderARateLimit() {
        limitsRate = true;

        assertThat(advise(4_000, 3_000, 1, 0).limits()).contains(new PoolLimits(4, 5, 50));
        assertThat(advise(20_000, 0, 1, 0).limits()).contains(LIMITS);
    }

    @Test
    void raisesNothingForCallersThatWaitWhileThreadsAreFree() {
        assertThat(advise(1_000, 900, 1, 0).explanation()).contains("The order of keys", "max-size=20");
    }

    @Test
    void namesASharedRateWhileThreadsAreFree() {
        hasSharedRate = true;

        assertThat(advise(1_000, 0, 1, 0).explanation()).contains("A rate limit");
    }

    @Test
    void storedTasksThatWaitForTheirKeysNeedNoMoreThreads() {
        storedWaitMillis = 5_000;
        assertThat(advise(1_000, 0, 0, 0).explanation()).contains("max-size=627");

        keyWaitMillis = 5_000;
        assertThat(advise(1_000, 0, 0, 0).explanation()).contains("the order of keys", "max-size=2\n");
    }

    @Test
    void norDoThoseThatWaitWhileThePoolIsIdle() {
        storedWaitMillis = 500;
        busySeconds = 1;

        assertThat(advise(100, 0, 0, 0).explanation()).contains("100.0 a second x 60.000 ms");
    }

    @Test
    void followsDemandAndCanBePasted() throws IOException {
        SizingAdvice advice = advise(8_000, 0, 1, 0);

        assertThat(advice.limits()).contains(new PoolLimits(10, 10, 50));
        assertThat(advice.explanation()).contains("800.0 a second x 10.000 ms", "= 24.5 threads");
        Properties pasted = new Properties();
        pasted.load(new StringReader(advice.explanation()));
        assertThat(pasted)
                .isEqualTo(Map.of("quarkus.pooled.mail.core-size", "10", "quarkus.pooled.mail.max-size", "10"));
    }

    @Test
    void goesToTheCapWhenCallersAreHeldBack() {
        assertThat(advise(19_000, 3_000, 1, 0).limits()).contains(new PoolLimits(25, 25, 50));
    }

    @Test
    void doesNotTakeAShortageOfProcessorsForWaiting() {
        assertThat(advise(20_000, 3_000, 1, 0.9).limits()).contains(new PoolLimits(2, 2, 50));
    }

    @Test
    void saysWhenItHasNoCpuTime() {
        SizingAdvice advice = advise(80_000, 0, 0, Double.NaN);

        assertThat(advice.limits()).contains(new PoolLimits(100, 100, 50));
        assertThat(advice.explanation()).contains("no CPU time");
    }

    @Test
    void saysWhenItHasTooLittleData() {
        SizingAdvice advice = advise(19, 0, 1, 0);

        assertThat(advice.limits()).isEmpty();
        assertThat(advice.explanation()).contains("Too little data");
    }
}
