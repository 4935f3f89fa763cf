package dev.pooled.deployment;

import static dev.pooled.deployment.Applications.PATIENCE;
import static dev.pooled.deployment.Applications.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.PoolExecutor;
import dev.pooled.PoolName;
import dev.pooled.PoolStats;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import dev.pooled.TaskRejectedException;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FanOutTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
            quarkus.pooled.four.core-size=1
            quarkus.pooled.four.max-size=4
            quarkus.pooled.four.queue-capacity=0
            quarkus.pooled.four.rejection-policy=abort
            quarkus.pooled.one.max-size=1
            quarkus.pooled.one.queue-capacity=0
            quarkus.pooled.one.rejection-policy=abort
            quarkus.pooled.timed.run-timeout=50ms
            quarkus.pooled.single.max-size=1
            quarkus.pooled.single.queue-capacity=4
            """, jar -> jar.addClass(Batches.class));

    @ApplicationScoped
    static class Batches {

        @PoolName("single")
        Pool pool;

        @Pooled(value = "single", attempts = 2)
        CompletableFuture<List<Integer>> copy(List<Integer> items) {
            return pool.map(items, item -> item);
        }
    }

    @Inject
    Batches batches;

    @Inject
    Pools pools;

    @PoolName("four")
    Pool pool;

    @PoolName("one")
    Pool one;

    @PoolName("timed")
    Pool timed;

    private final AtomicInteger read = new AtomicInteger();
    private final Iterable<Integer> endless =
            () -> Stream.generate(read::getAndIncrement).iterator();

    @BeforeEach
    @AfterEach
    void settle() {
        assertThat(pools.awaitIdle(PATIENCE)).isTrue();
        MDC.clear();
        read.set(0);
    }

    private static List<Integer> upTo(int count) {
        return IntStream.range(0, count).boxed().toList();
    }

    @ParameterizedTest
    @CsvSource({"0, true", "0, false", "1, false", "5000, true", "5000, false"})
    void eachItemIsOneTaskWithTheCallersContextAndTheResultsAreInOrder(int count, boolean collection) {
        PoolStats before = pool.stats();
        MDC.put("request", "mine");
        List<Integer> items = upTo(count);

        List<String> results = pool.map(
                        collection ? items : items::iterator, (Integer item) -> MDC.get("request") + item)
                .join();

        assertThat(results).isEqualTo(items.stream().map(item -> "mine" + item).toList());
        settle();
        assertThat(pool.stats().submitted()).isEqualTo(before.submitted() + count);
        assertThat(pool.stats().count(Outcome.SUCCEEDED)).isEqualTo(before.count(Outcome.SUCCEEDED) + count);
        assertThat(pool.stats().callerRuns()).isEqualTo(before.callerRuns());
    }

    @Test
    void theWindowBoundsTheReadingAndCancelInterrupts() throws Exception {
        try (Gate gate = new Gate()) {
            Future<Void> all = pool.forEach(endless, 3, item -> gate.run());
            gate.awaitArrivals(3);
            assertThat(pool.stats().active()).isEqualTo(3);

            all.cancel(false);

            assertThat(pool.awaitIdle(PATIENCE)).isTrue();
            assertThat(read).hasValue(3);
        }
    }

    @Test
    void aBriefItemThatFailsAmongManyFailsTheCall() {
        RuntimeException failure = new IllegalStateException();

        assertThat(failureOf(pool.map(upTo(100_000), item -> {
                    if (item == 90_000) {
                        throw failure;
                    }
                    return item;
                })))
                .isSameAs(failure);
    }

    @Test
    void aSlowItemHoldsUpNoLaterOne() {
        CompletableFuture<Integer> last = new CompletableFuture<>();

        assertThat(pool.map(
                        upTo(100), 2, item -> item == 0 ? last.join() : item == 99 && last.complete(0) ? item : item))
                .succeedsWithin(PATIENCE)
                .isEqualTo(upTo(100));
    }

    @Test
    void theFirstFailureInterruptsTheRestAndWaitsForThem() throws Exception {
        RuntimeException failure = new IllegalStateException();
        CompletableFuture<Void> fail = new CompletableFuture<>();
        CompletableFuture<Void> stubborn = new CompletableFuture<>();
        try (Gate gate = new Gate()) {
            Future<Void> all = pool.forEach(endless, 2, item -> {
                if (item == 0) {
                    fail.join();
                    throw failure;
                }
                gate.run();
                stubborn.join();
            });
            gate.awaitArrivals(1);

            fail.complete(null);
            gate.awaitInterrupt();
            assertThat(all).isNotDone();
            stubborn.complete(null);

            assertThat(failureOf(all)).isSameAs(failure);
            assertThat(read).hasValue(2);
        }
    }

    @Test
    void aBrokenInputOrAnItemThatTimesOutFailsTheCall() {
        assertThat(failureOf(pool.forEach(
                        () -> Stream.of("1", "x").map(Integer::valueOf).iterator(), item -> {})))
                .isInstanceOf(NumberFormatException.class);
        assertThat(failureOf(timed.forEach(endless, item -> new Gate().run()))).isInstanceOf(TimeoutException.class);
        assertThatThrownBy(() -> pool.forEach(endless, 0, item -> {})).hasMessage("window is 0 but must be at least 1");
    }

    @Test
    void itGrowsThePoolAndOtherCallersAreNeitherRefusedNorStarved() throws Exception {
        try (Gate gate = new Gate()) {
            Future<Void> all = pool.forEach(endless, item -> gate.run());
            gate.awaitArrivals(4);

            List<Future<?>> others = List.of(
                    pool.submit(() -> {}), pool.withKey("key").submit(() -> {}), pool.forEach(upTo(10), item -> {}));
            gate.open();

            assertThat(others).allSatisfy(other -> assertThat(other).succeedsWithin(PATIENCE));
            all.cancel(true);
        }
    }

    @Test
    void aFullPoolRefusesTheCallOfAnOutsiderButNotOfItsOwnTask() {
        try (Gate gate = new Gate()) {
            one.execute(gate);
            assertThatThrownBy(() -> one.forEach(endless, item -> {})).isInstanceOf(TaskRejectedException.class);
        }
        settle();

        assertThat(one.submit(() -> one.map(
                                upTo(3),
                                outer -> one.map(upTo(outer), inner -> inner).join())
                        .join()))
                .succeedsWithin(PATIENCE)
                .isEqualTo(List.of(upTo(0), upTo(1), upTo(2)));
    }

    @Test
    void underAKeyTheItemsRunInOrderAndBeforeItsLaterTasks() {
        List<Integer> ran = new CopyOnWriteArrayList<>();
        PoolExecutor keyed = pools.get("common").withKey("key");

        keyed.forEach(upTo(200), ran::add);
        keyed.runAsync(() -> ran.add(200)).join();

        assertThat(ran).isEqualTo(upTo(201));
    }

    @Test
    void tasksThatKeepEveryPlaceForARetryCanStillFanOut() {
        List<CompletableFuture<List<Integer>>> copies =
                Stream.generate(() -> batches.copy(upTo(3))).limit(200).toList();

        assertThat(copies)
                .allSatisfy(copy -> assertThat(copy).succeedsWithin(PATIENCE).isEqualTo(upTo(3)));
    }

    @Test
    void theOnlyThreadCanWaitForATaskWhoseKeyAFanOutHolds() {
        Pool single = pools.get("single");
        PoolExecutor keyed = single.withKey("key");

        Future<Integer> readBefore = single.submit(() -> {
            keyed.forEach(upTo(10), item -> read.incrementAndGet());
            return keyed.submit(read::get).get();
        });

        assertThat(readBefore).succeedsWithin(PATIENCE).isEqualTo(10);
    }
}
