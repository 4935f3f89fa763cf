package dev.pooled.deployment;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.Pool;
import dev.pooled.PoolName;
import io.quarkus.test.QuarkusUnitTest;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExecutorTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
            quarkus.pooled.one.max-size=1
            quarkus.pooled.one.queue-capacity=2
            """);

    @PoolName("one")
    Pool pool;

    @PoolName("io")
    Pool other;

    @AfterEach
    void settle() {
        MDC.clear();
        assertThat(pool.awaitIdle(Applications.PATIENCE)).isTrue();
    }

    /** Calls each stage method of {@link CompletionStage} by reflection, so that none can be forgotten. */
    @Test
    void everyStageMethodHasTheContextOfTheCodeThatAttachedIt() throws Exception {
        List<Method> methods = Stream.of(CompletionStage.class.getMethods())
                .filter(method -> method.getParameterCount() > 0)
                .toList();
        assertThat(methods).hasSize(42);
        for (Method method : methods) {
            CompletableFuture<Object> source = pool.newIncompleteFuture();
            CompletableFuture<String> seen = new CompletableFuture<>();
            MDC.put("user", "attacher");
            Object[] arguments = Stream.of(method.getParameterTypes())
                    .map(type -> argument(type, source, seen))
                    .toArray();
            CompletionStage<?> stage = (CompletionStage<?>) method.invoke(source, arguments);

            MDC.put("user", "completer");
            if (method.getName().startsWith("exceptionally")) {
                source.completeExceptionally(new IOException());
            } else {
                source.complete("value");
            }

            stage.toCompletableFuture().get();
            boolean hasExecutor = List.of(method.getParameterTypes()).contains(Executor.class);
            String thread = hasExecutor
                    ? "io-"
                    : method.getName().endsWith("Async")
                            ? "one-"
                            : Thread.currentThread().getName();
            assertThat(seen.get()).as("%s", method).startsWith("attacher on " + thread);
            assertThat(MDC.get("user")).isEqualTo("completer");
        }
    }

    private Object argument(Class<?> type, CompletionStage<?> source, CompletableFuture<String> seen) {
        if (type == CompletionStage.class || type == Executor.class) {
            return type == Executor.class ? other : source;
        }
        return java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    seen.complete(
                            MDC.get("user") + " on " + Thread.currentThread().getName());
                    return completedFuture("result");
                });
    }

    @Test
    void stagesPassValuesAndFailuresOnAsTheJdksDo() {
        IOException failure = new IOException();
        IllegalStateException fromAction = new IllegalStateException();
        BiConsumer<Object, Throwable> failing = (value, thrown) -> {
            throw fromAction;
        };

        assertThat(pool.completedFuture(2)
                        .thenCombineAsync(completedFuture(3), Math::multiplyExact)
                        .whenCompleteAsync((value, thrown) -> {})
                        .exceptionallyAsync(thrown -> 0)
                        .join())
                .isEqualTo(6);
        assertThat(Applications.failureOf(pool.failedFuture(failure).thenApplyAsync(value -> value)))
                .isSameAs(failure);
        assertThat(Applications.failureOf(pool.failedFuture(failure).whenCompleteAsync(failing)))
                .isSameAs(failure);
        assertThat(Applications.failureOf(pool.completedFuture(1).whenCompleteAsync(failing)))
                .isSameAs(fromAction);
        assertThat(pool.<String>newIncompleteFuture()
                        .completeAsync(() -> Thread.currentThread().getName())
                        .join())
                .startsWith("one-");
    }

    @Test
    void aLongChainOfAsyncStagesCompletesEvenWhenItsCallerHasToRunIt() {
        CompletableFuture<Integer> start = pool.newIncompleteFuture();
        CompletableFuture<Integer> end = start;
        for (int i = 0; i < 20_000; i++) {
            end = end.thenApplyAsync(count -> count + 1);
        }
        try (Gate gate = new Gate()) {
            IntStream.range(0, 3).forEach(i -> pool.execute(gate));
            start.complete(0);
            assertThat(end).isCompletedWithValue(20_000);
        }
    }

    @Test
    void cancellingAQueuedTaskOrStageFreesItsPlace() {
        AtomicBoolean ran = new AtomicBoolean();
        try (Gate gate = new Gate()) {
            pool.execute(gate);
            Future<?> task = pool.submit(() -> ran.set(true));
            Future<?> stage = pool.completedFuture(true).thenAcceptAsync(ran::set);
            assertThat(pool.stats().queued()).isEqualTo(2);

            assertThat(List.of(task.cancel(false), stage.cancel(false), task.isCancelled(), stage.isCancelled()))
                    .containsOnly(true);
            assertThat(pool.stats().queued()).isZero();
        }
        settle();
        assertThat(ran).isFalse();
    }

    @Test
    void invokeAllKeepsOrderAndFailures() throws Exception {
        List<Future<Integer>> futures =
                pool.invokeAll(List.of(() -> 1, () -> Integer.valueOf("two"), () -> 3, () -> 4, () -> 5));

        assertThat(futures).allMatch(Future::isDone);
        assertThat(Applications.failureOf(futures.get(1))).isInstanceOf(NumberFormatException.class);
        assertThat(futures.get(4).get()).isEqualTo(5);
    }

    @Test
    void invokeAllCancelsWhatIsLateAndInvokeAnyWhatIsLeft() throws Exception {
        Callable<Object> never = Executors.callable(new Gate());

        assertThat(pool.invokeAll(List.of(never, never), 1, MILLISECONDS))
                .hasSize(2)
                .allMatch(Future::isCancelled);
        assertThat(other.invokeAny(List.of(never, () -> Integer.valueOf("one"), () -> 2)))
                .isEqualTo(2);
        assertThatThrownBy(() -> other.invokeAny(List.of(() -> Integer.valueOf("one"))))
                .hasCauseInstanceOf(NumberFormatException.class);
        assertThatThrownBy(() -> other.invokeAny(List.of(never), 1, MILLISECONDS))
                .isInstanceOf(TimeoutException.class);
        assertThat(other.awaitIdle(Applications.PATIENCE)).isTrue();
    }

    @Test
    void aContextualActionKeepsItsContext() {
        MDC.put("user", "first");
        Supplier<String> action = pool.getThreadContext().contextualSupplier(() -> MDC.get("user"));
        MDC.put("user", "second");

        assertThat(other.supplyAsync(action).join()).isEqualTo("first");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool.getThreadContext().contextualSupplier(action));
    }

    @Test
    void aCopyRunsItsStagesOnThePoolAndCannotCompleteTheOriginal() {
        CompletableFuture<String> original = new CompletableFuture<>();
        pool.copy(original).cancel(true);
        CompletableFuture<String> thread = pool.copy(original)
                .thenApplyAsync(value -> Thread.currentThread().getName());

        assertThat(original.complete("value")).isTrue();
        assertThat(thread.join()).startsWith("one-");
    }
}
