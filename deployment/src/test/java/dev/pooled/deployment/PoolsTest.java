package dev.pooled.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.Pool;
import dev.pooled.PoolLimits;
import dev.pooled.PoolName;
import dev.pooled.Pools;
import dev.pooled.TaskRejectedException;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.eclipse.microprofile.context.ManagedExecutor;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoolsTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with(
                    """
                    quarkus.pooled.common.rejection-policy=abort
                    quarkus.pooled.expensive.rejection-policy=AbortPolicy\s
                    quarkus.pooled.order.core-size=5
                    quarkus.pooled.order.queue-capacity=100
                    quarkus.pooled.order.max-size=20
                    quarkus.pooled.order.rejection-policy=abort
                    quarkus.pooled."bulk-mail".profile=cpu
                    quarkus.pooled.bulk-mail.prestart=true
                    quarkus.pooled."bulk-mail".thread-name-prefix=post-
                    %prod.quarkus.pooled.oder.max-size=3
                    quarkus.pooled."a.b".max-size=3
                    """,
                    jar -> jar.addAsResource(
                            new StringAsset("quarkus.pooled.staged.max-size=2"), "application-staging.properties"))
            .overrideRuntimeConfigKey("quarkus.pooled.bulk-male.max-size", "1")
            .assertLogRecords(records -> assertThat(Applications.messages(records))
                    .anyMatch(line -> line.startsWith("Nothing refers to the pool \"oder\". Did you mean \"order\"?"))
                    .anyMatch(line -> line.contains("bulk-male.max-size has no effect")
                            && line.contains("Did you mean \"bulk-mail\"?"))
                    .noneMatch(line -> line.startsWith("Nothing refers to the pool \"a.b\"")));

    @Inject
    Pools pools;

    @PoolName("order")
    Pool order;

    @PoolName("io")
    ManagedExecutor io;

    @PoolName("bulk-mail")
    ExecutorService mail;

    @PoolName("order")
    Executor plain;

    @Inject
    ManagedExecutor quarkusOwn;

    @Inject
    ExecutorService quarkusWorkers;

    @Test
    void poolsComeFromEveryConfigProfileAndFromProfileNames() {
        assertThat(pools.all())
                .extracting(Pool::name)
                .containsExactly("a.b", "bulk-mail", "common", "expensive", "io", "oder", "order", "staged");
        assertThat(pools.get("a.b").limits()).isEqualTo(new PoolLimits(3, 3, 60));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pools.get("ordre"))
                .withMessageContaining("Did you mean");
    }

    @Test
    void onlyAPrestartedPoolHasThreadsBeforeItIsUsed() {
        assertThat(pools.get("staged").stats().threads()).isZero();
        assertThat(pools.get("bulk-mail").stats().threads())
                .isEqualTo(Runtime.getRuntime().availableProcessors() + 1);
    }

    @Test
    void aPoolIsInjectedAsAnyOfFourTypes() throws Exception {
        Supplier<String> thread = () -> Thread.currentThread().getName();

        assertThat(order.supplyAsync(thread).get()).matches("order-task-worker-[1-9]\\d*");
        assertThat(io.supplyAsync(thread).get()).isEqualTo("io-task-worker-1");
        assertThat(mail.submit(thread::get).get()).startsWith("post-");
        assertThat(CompletableFuture.supplyAsync(thread, plain).get()).startsWith("order-task-worker-");
        assertThat(quarkusOwn.supplyAsync(thread).get()).startsWith("executor-thread-");
        assertThat(quarkusWorkers.submit(thread::get).get()).startsWith("executor-thread-");
    }

    @ParameterizedTest
    @CsvSource({"common, 160", "expensive, 100", "order, 120"})
    void holdsExactlyItsCapacityAndLeavesOtherPoolsAlone(String name, int capacity) throws Exception {
        Pool pool = pools.get(name);
        assertThat(pool.awaitIdle(Applications.PATIENCE)).isTrue();
        try (Gate gate = new Gate()) {
            IntStream.range(0, capacity).forEach(i -> pool.execute(gate));
            gate.awaitArrivals(pool.limits().maxSize());

            assertThatThrownBy(() -> pool.execute(gate)).isInstanceOf(TaskRejectedException.class);
            assertThat(mail.submit(() -> "unaffected").get()).isEqualTo("unaffected");
            assertThat(pool.awaitIdle(Duration.ZERO)).isFalse();
        }
        assertThat(pools.awaitIdle(Applications.PATIENCE)).isTrue();
    }

    @Test
    void theApplicationOwnsAPoolsLife() {
        assertThatIllegalStateException().isThrownBy(order::shutdown);
        assertThatIllegalStateException().isThrownBy(order::shutdownNow);
        assertThat(order.isShutdown()).isFalse();
    }

    @Test
    void nonsenseLimitsAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> new PoolLimits(2, 1, 0));
        assertThatIllegalArgumentException().isThrownBy(() -> new PoolLimits(0, 0, 0));
        assertThatIllegalArgumentException().isThrownBy(() -> new PoolLimits(1, 1, -1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> order.resize(new PoolLimits(1, 32_768, 0)))
                .withMessageContaining("threads=virtual");
    }
}
