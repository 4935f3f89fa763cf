package dev.pooled.deployment;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.Pool;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Does the same to the JDK's futures and to a pool's, and compares what comes of it. */
@SuppressWarnings("unchecked")
class FuturesTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
            quarkus.pooled.monitor-interval=100ms
            quarkus.pooled.one.max-size=1
            quarkus.pooled.one.queue-capacity=100
            """);

    enum End {
        VALUE,
        FAILURE,
        CANCELLATION
    }

    /** What happens to the stage itself after its inputs have ended, and before its executor gets to it. */
    enum Interference {
        NONE,
        COMPLETE,
        FAIL,
        CANCEL
    }

    record Case(Method stage, End first, End second, End action, boolean endedBefore, Interference interference) {

        /** If not, it is left open whether the input's result is passed on at once or by way of the executor. */
        boolean callsAction() {
            String name = stage.getName();
            return name.startsWith("handle")
                    || name.startsWith("whenComplete")
                    || (name.startsWith("exceptionally")
                            ? first != End.VALUE
                            : first == End.VALUE && second == End.VALUE);
        }
    }

    @Inject
    Pools pools;

    @Inject
    Work work;

    @Test
    void eitherTakesAPlainFutureThatIsDone() {
        CompletableFuture<Integer> pending = pools.get("common").newIncompleteFuture();

        assertThat(pending.applyToEither(CompletableFuture.completedFuture(1), one -> one + 1))
                .isCompletedWithValue(2);
        assertThat(pending.applyToEitherAsync(CompletableFuture.completedFuture(1), one -> one + 1)
                        .join())
                .isEqualTo(2);
    }

    @Test
    void everyKindOfStageEndsAsTheJdksDoes() throws Exception {
        Pool pool = pools.get("one");
        for (Case each : cases()) {
            String expected = withQueue(each, CompletableFuture::new);

            assertThat(withQueue(each, pool::newIncompleteFuture))
                    .as("%s", each)
                    .isEqualTo(expected);
            assertThat(onPool(each, pool)).as("%s on a pool", each).isEqualTo(expected);
        }
    }

    private static List<Case> cases() {
        List<Case> cases = new ArrayList<>();
        for (Method stage : CompletionStage.class.getMethods()) {
            List<Class<?>> types = List.of(stage.getParameterTypes());
            boolean async = stage.getName().endsWith("Async");
            if (types.isEmpty() || async != types.contains(Executor.class)) {
                continue;
            }
            for (int i = 0; i < 3 * 3 * 3 * 2 * (async ? 4 : 1); i++) {
                End[] ends = End.values();
                Case each = new Case(
                        stage,
                        ends[i % 3],
                        ends[i / 3 % 3],
                        ends[i / 9 % 3],
                        i / 27 % 2 == 0,
                        Interference.values()[i / 54]);
                if (each.interference() == Interference.NONE || each.callsAction()) {
                    cases.add(each);
                }
            }
        }
        assertThat(cases.stream().map(Case::stage).distinct()).hasSize(2 * 14);
        return cases;
    }

    private static String withQueue(Case each, Supplier<CompletableFuture<Object>> futures) throws Exception {
        List<Runnable> queue = new ArrayList<>();
        return play(each, futures, queue::add, () -> queue.forEach(Runnable::run));
    }

    private static String onPool(Case each, Pool pool) throws Exception {
        Gate gate = new Gate();
        pool.execute(gate);
        return play(each, pool::newIncompleteFuture, pool, () -> {
            gate.open();
            assertThat(pool.awaitIdle(Applications.PATIENCE)).isTrue();
        });
    }

    private static String play(
            Case each, Supplier<CompletableFuture<Object>> futures, Executor executor, Runnable runQueued)
            throws Exception {
        CompletableFuture<Object> first = futures.get();
        CompletableFuture<Object> second = futures.get();
        Runnable endInputs = () -> {
            end(first, each.first(), "first");
            end(second, each.second(), "second");
        };
        List<String> calls = new CopyOnWriteArrayList<>();
        Object[] arguments = Arrays.stream(each.stage().getParameterTypes())
                .map(type -> type == Executor.class
                        ? executor
                        : type == CompletionStage.class ? second : action(type, each, calls))
                .toArray();
        if (each.endedBefore()) {
            endInputs.run();
        }
        CompletableFuture<Object> stage =
                (CompletableFuture<Object>) each.stage().invoke(first, arguments);
        endInputs.run();
        switch (each.interference()) {
            case NONE -> {}
            case COMPLETE -> end(stage, End.VALUE, "outside");
            case FAIL -> end(stage, End.FAILURE, "outside");
            case CANCEL -> end(stage, End.CANCELLATION, "outside");
        }
        runQueued.run();
        return calls + " " + describe(stage);
    }

    private static Object action(Class<?> type, Case each, List<String> calls) {
        return java.lang.reflect.Proxy.newProxyInstance(
                FuturesTest.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, inputs) -> {
                    calls.add(
                            inputs == null
                                    ? ""
                                    : Arrays.stream(inputs)
                                            .map(FuturesTest::show)
                                            .toList()
                                            .toString());
                    return switch (each.action()) {
                        case VALUE ->
                            each.stage().getName().contains("Compose")
                                    ? CompletableFuture.completedFuture("action")
                                    : "action";
                        case FAILURE -> throw new IllegalStateException("action");
                        case CANCELLATION -> throw new CancellationException();
                    };
                });
    }

    private static void end(CompletableFuture<Object> future, End end, String name) {
        switch (end) {
            case VALUE -> future.complete(name);
            case FAILURE -> future.completeExceptionally(new IllegalStateException(name));
            case CANCELLATION -> future.cancel(false);
        }
    }

    private static String describe(CompletableFuture<?> future) {
        return future.isCancelled() + " "
                + future.handle((value, failure) -> value + " " + show(failure)).getNow("unfinished");
    }

    private static String show(Object value) {
        if (!(value instanceof Throwable failure)) {
            return String.valueOf(value);
        }
        String detail = failure instanceof CompletionException ? show(failure.getCause()) : failure.getMessage();
        return failure.getClass().getSimpleName() + "(" + detail + ")"
                + Arrays.stream(failure.getSuppressed()).map(FuturesTest::show).toList();
    }

    @Test
    void theExecutorWrapsAFailureAsTheJdkDoesAndAMethodDoesNot() {
        Pool pool = pools.get("one");
        for (RuntimeException failure : List.of(new IllegalStateException("body"), new CancellationException("body"))) {
            Supplier<Object> body = () -> {
                throw failure;
            };
            String expected = describe(CompletableFuture.supplyAsync(body, Runnable::run));
            List<CompletableFuture<?>> futures = List.of(
                    pool.supplyAsync(body),
                    pool.runAsync(body::get),
                    pool.newIncompleteFuture().completeAsync(body));
            CompletableFuture<Object> call = work.call(body);
            assertThat(pools.awaitIdle(Applications.PATIENCE)).isTrue();

            assertThat(futures).extracting(FuturesTest::describe).containsOnly(expected);
            assertThat(describe(call))
                    .isEqualTo(failure instanceof CancellationException ? expected : "false null " + show(failure));
            assertThatThrownBy(() -> work.uni(body).await().indefinitely()).isSameAs(failure);
        }
    }

    @Test
    void anExceptionWhoseMessageIsBrokenStillFailsItsFuture() {
        RuntimeException broken = new IllegalStateException() {
            @Override
            public String getMessage() {
                return toString();
            }
        };

        CompletableFuture<Void> future = pools.get("one").runAsync(() -> {
            throw broken;
        });

        assertThat(future.handle((value, failure) -> failure.getCause() == broken))
                .succeedsWithin(Applications.PATIENCE)
                .isEqualTo(true);
    }

    @Test
    void aReaderCannotCompleteAMinimalStage() {
        Pool pool = pools.get("one");
        CompletableFuture<Object> source = pool.newIncompleteFuture();
        List<CompletionStage<Object>> stages = List.of(
                source.minimalCompletionStage(),
                source.minimalCompletionStage().thenApplyAsync(value -> value),
                pool.getThreadContext().withContextCapture((CompletionStage<Object>) source),
                pool.copy((CompletionStage<Object>) source),
                pool.completedStage("source"));

        for (CompletionStage<Object> stage : stages) {
            stage.toCompletableFuture().complete("reader");
            assertThatThrownBy(() -> ((CompletableFuture<Object>) stage).complete("reader"))
                    .isInstanceOf(UnsupportedOperationException.class);
        }
        source.complete("source");

        assertThat(stages)
                .extracting(stage -> stage.toCompletableFuture().join())
                .containsOnly("source");
        assertThat(work.returning(stages.get(1)))
                .succeedsWithin(Applications.PATIENCE)
                .isEqualTo("source");
    }

    @Test
    void cancellingAFutureReachesTheTaskThatWasToCompleteIt() throws InterruptedException {
        Gate gate = new Gate();
        CompletableFuture<Object> future = pools.get("one")
                .newIncompleteFuture()
                .completeAsync(() -> {
                    gate.run();
                    return 1;
                });
        gate.awaitArrivals(1);

        future.cancel(true);

        gate.awaitInterrupt();
    }

    @Test
    void aFailureCountsAsReadOnlyIfSomeoneGotIt() throws Exception {
        Pool io = pools.get("io");
        Supplier<Object> failing = () -> Integer.valueOf("?");
        try (LogLines log = new LogLines();
                Gate gate = new Gate()) {
            io.invokeAll(List.<Callable<Object>>of(failing::get, failing::get));
            CompletableFuture<Object> asked = io.supplyAsync(failing);
            assertThat(io.awaitIdle(Applications.PATIENCE)).isTrue();
            // Not in Java 17's interface.
            assertThat(asked.getClass().getMethod("exceptionNow").invoke(asked))
                    .isInstanceOf(NumberFormatException.class);

            CompletableFuture<Object> unread = work.call(() -> {
                gate.run();
                return failing.get();
            });
            unread.orTimeout(1, TimeUnit.HOURS).completeOnTimeout(1, 1, TimeUnit.HOURS);
            assertThatThrownBy(() -> unread.get(1, NANOSECONDS)).isInstanceOf(TimeoutException.class);
            gate.open();

            Applications.eventually(() -> assertThat(log.lines())
                    .filteredOn(line -> line.contains("nothing has read"))
                    .containsExactly("Work#call on pool common failed, and nothing has read its future"));
        }
    }

    @Singleton
    static class Work {

        @Pooled
        CompletableFuture<Object> call(Supplier<Object> body) {
            return CompletableFuture.completedFuture(body.get());
        }

        @Pooled
        Uni<Object> uni(Supplier<Object> body) {
            return Uni.createFrom().item(body);
        }

        @Pooled
        CompletionStage<Object> returning(CompletionStage<Object> stage) {
            return stage;
        }
    }
}
