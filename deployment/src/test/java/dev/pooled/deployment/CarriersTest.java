package dev.pooled.deployment;

import static dev.pooled.deployment.Applications.PATIENCE;
import static dev.pooled.deployment.Applications.failureOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pool;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import dev.pooled.TaskContextCarrier;
import dev.pooled.TaskDecorator;
import io.quarkus.arc.Arc;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CarriersTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("");

    @Inject
    State state;

    @Inject
    Work work;

    @PoolName("common")
    Pool pool;

    @BeforeEach
    void enterRequest() {
        Arc.container().requestContext().activate();
        state.values().putAll(Map.of("first", "a", "second", "b", "decorated", "c"));
    }

    @AfterEach
    void leaveRequest() {
        Arc.container().requestContext().terminate();
    }

    @Test
    void tasksAndEveryKindOfStageGetWhatEachCarrierAndDecoratorTook() {
        CompletableFuture<Void> input = pool.newIncompleteFuture();
        Supplier<Map<String, String>> read = () -> Map.copyOf(state.values());
        List<CompletableFuture<Map<String, String>>> seen = List.of(
                work.get(read),
                pool.supplyAsync(read),
                input.thenApply(none -> read.get()),
                input.thenCompose(none -> work.get(read)),
                input.thenApplyAsync(none -> read.get()),
                input.thenApplyAsync(none -> read.get(), Runnable::run),
                CompletableFuture.supplyAsync(pool.getThreadContext().contextualSupplier(read)));
        Map<String, String> atTheCall = read.get();
        state.values().clear();

        input.complete(null);

        assertThat(seen)
                .allSatisfy(
                        result -> assertThat(result).succeedsWithin(PATIENCE).isEqualTo(atTheCall));
    }

    @Test
    void aCallerWithNoScopeOrNothingToCarryIsSkipped() {
        state.values().clear();
        assertThat(work.get(() -> Map.copyOf(state.values())).join()).isEmpty();

        Arc.container().requestContext().terminate();
        assertThat(work.get(() -> Map.copyOf(state.values())).join()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"capture", "restore"})
    void aCarrierThatThrowsFailsTheTask(String method) {
        state.values().put("first", method);

        assertThat(failureOf(work.get(() -> "ran"))).hasMessage(method);
        assertThat(failureOf(pool.completedFuture(1).thenApply(one -> "ran"))).hasMessage(method);
    }

    /** As when a scheduler attaches its stage while the task's thread ends the scheduler's request. */
    @ParameterizedTest
    @ValueSource(strings = {"first", "decorated"})
    void aRequestThatEndsDuringTheCaptureFailsNothing(String reader) {
        state.values().put(reader, "ends");

        assertThat(pool.completedFuture(1).thenApply(one -> "ran")).isCompletedWithValue("ran");
    }

    /** Ends the request between a reader's check and its use, if that is asked for. */
    static String read(State state, String name) {
        if ("ends".equals(state.values().get(name))) {
            Arc.container().requestContext().destroy();
        }
        return state.values().get(name);
    }

    @RequestScoped
    static class State {
        private final Map<String, String> values = new HashMap<>();

        Map<String, String> values() {
            return values;
        }
    }

    /** Both carriers use the same key in their maps. */
    abstract static class OneValue implements TaskContextCarrier {

        @Inject
        State state;

        abstract String name();

        @Override
        public Map<String, String> capture() {
            String value = read(state, name());
            return value == null ? Map.of() : Map.of("value", unless("capture", value));
        }

        @Override
        public void restore(Map<String, String> captured) {
            state.values().put(name(), unless("restore", captured.get("value")));
        }

        private static String unless(String fault, String value) {
            if (value.equals(fault)) {
                throw new IllegalStateException(fault);
            }
            return value;
        }
    }

    @Singleton
    static class First extends OneValue {
        @Override
        String name() {
            return "first";
        }
    }

    @ApplicationScoped
    static class Second extends OneValue {
        @Override
        String name() {
            return "second";
        }
    }

    @Singleton
    static class Decorating implements TaskDecorator {

        @Inject
        State state;

        @Override
        public Runnable decorate(Runnable task) {
            String value = Arc.container().requestContext().isActive() ? read(state, "decorated") : null;
            return value == null
                    ? task
                    : () -> {
                        state.values().put("decorated", value);
                        task.run();
                    };
        }
    }

    @Singleton
    static class Work {
        @Pooled
        <T> CompletableFuture<T> get(Supplier<T> body) {
            return completedFuture(body.get());
        }
    }
}
