package dev.pooled.deployment;

import static dev.pooled.deployment.Applications.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.pooled.Pool;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import dev.pooled.runtime.pool.PoolRegistry;
import io.quarkus.arc.Arc;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A failure is logged unless the application has received it, whichever stages have passed it on. */
class UnheardFailuresTest {

    private static final Map<String, BiFunction<CompletableFuture<Object>, Pool, CompletableFuture<?>>> STAGES = Map.of(
            "accept", (failed, pool) -> failed.thenAccept(value -> {}),
            "async", (failed, pool) -> failed.thenApplyAsync(value -> value).thenRun(() -> {}),
            "copy", (failed, pool) -> pool.copy(failed.copy()),
            "minimal", (failed, pool) -> failed.minimalCompletionStage().toCompletableFuture(),
            "converted", (failed, pool) -> failed.toCompletableFuture().thenRun(() -> {}),
            "composed", (failed, pool) -> pool.completedFuture(1).thenCompose(one -> failed),
            "combined", (failed, pool) -> pool.completedFuture(1).thenCombine(failed, (one, value) -> value));

    private static final List<Consumer<CompletableFuture<?>>> READERS = List.of(
            stage -> catchThrowable(stage::join),
            stage -> stage.exceptionally(failure -> null),
            stage -> stage.whenCompleteAsync((value, failure) -> {}).handle((value, failure) -> 1),
            stage -> catchThrowable(stage.thenRun(() -> {})::get),
            stage -> CompletableFuture.completedFuture(1)
                    .thenCompose(one -> stage)
                    .exceptionally(failure -> null),
            stage -> {
                CompletableFuture<Integer> later = new CompletableFuture<>();
                later.thenCompose(one -> stage).exceptionally(failure -> null);
                later.complete(1);
            });

    /** What is unread is logged at shutdown. */
    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("quarkus.pooled.monitor-interval=1h")
            .assertLogRecords(
                    records -> assertThat(Applications.messages(records))
                            .filteredOn(message -> message.contains("nothing has read"))
                            .containsExactlyInAnyOrder(
                                    "UnheardFailuresTest#lambda on pool common failed, and nothing has read its future. That happened 2 times",
                                    "Work#dropped on pool common failed, and nothing has read its future. That happened 14 times"));

    @AfterAll
    static void stop() {
        Arc.container().instance(PoolRegistry.class).get().stop();
    }

    @Inject
    Work work;

    @PoolName("common")
    Pool pool;

    /** Attaches a stage before the task fails, or afterwards. */
    private void attach(
            boolean before, Supplier<CompletableFuture<Object>> call, Consumer<CompletableFuture<Object>> stage) {
        pool.pause();
        CompletableFuture<Object> future = call.get();
        if (before) {
            stage.accept(future);
        }
        pool.resume();
        assertThat(pool.awaitIdle(PATIENCE)).isTrue();
        if (!before) {
            stage.accept(future);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStageThatOnlyPassesAFailureOnTakesOverTheDuty(boolean before) {
        STAGES.forEach((name, stage) -> {
            attach(before, work::dropped, failed -> stage.apply(failed, pool));
            for (Consumer<CompletableFuture<?>> reader : READERS) {
                List<CompletableFuture<?>> made = new ArrayList<>();
                attach(before, work::read, failed -> made.add(stage.apply(failed, pool)));
                assertThat(made.get(0).isCompletedExceptionally()).as(name).isTrue();
                reader.accept(made.get(0));
            }
            attach(
                    true,
                    work::read,
                    failed -> CompletableFuture.allOf(stage.apply(failed, pool)).exceptionally(failure -> null));
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void soDoesAStageThatThrows(boolean before) {
        Runnable throwing = () -> Integer.parseInt("none");
        attach(before, () -> pool.supplyAsync(() -> 1), input -> input.thenRun(throwing));
        attach(
                before,
                () -> pool.supplyAsync(() -> 1),
                input -> input.thenRun(throwing).exceptionally(failure -> null));
    }

    @Singleton
    static class Work {
        @Pooled
        CompletableFuture<Object> dropped() {
            throw new IllegalStateException();
        }

        @Pooled
        CompletableFuture<Object> read() {
            throw new IllegalStateException();
        }
    }
}
