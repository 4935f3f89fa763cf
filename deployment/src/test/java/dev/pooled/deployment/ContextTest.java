package dev.pooled.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.Pool;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import dev.pooled.TaskDecorator;
import io.quarkus.arc.Arc;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.eclipse.microprofile.context.spi.ThreadContextProvider;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ContextTest {

    @RegisterExtension
    static final QuarkusUnitTest APP =
            Applications.with("""
                    quarkus.pooled.one.max-size=1
                    quarkus.pooled.one.queue-capacity=0
                    quarkus.pooled.decorated.max-size=2
                    """, jar -> jar.addAsServiceProvider(ThreadContextProvider.class, RegionProvider.class));

    static final ThreadLocal<String> REGION = new ThreadLocal<>();
    static final ThreadLocal<String> TRAIL = ThreadLocal.withInitial(() -> "");

    @Inject
    Basket basket;

    @Inject
    Work work;

    @PoolName("one")
    Pool one;

    @PoolName("decorated")
    Pool decorated;

    @BeforeEach
    void fillContext() {
        Arc.container().requestContext().activate();
        basket.items().add("caller's");
        MDC.put("id", "42");
        REGION.set("north");
        TRAIL.set("");
    }

    @AfterEach
    void clearContext() {
        settle();
        Arc.container().requestContext().terminate();
        MDC.clear();
    }

    private void settle() {
        assertThat(one.awaitIdle(Applications.PATIENCE)).isTrue();
    }

    private String lookAndScribble() {
        String seen = basket.items() + " " + MDC.copy() + " " + REGION.get();
        basket.items().add("task's");
        MDC.put("scribble", "x");
        REGION.set("south");
        Thread.currentThread().setContextClassLoader(null);
        return seen;
    }

    @Test
    void nothingPassesToALaterTask() {
        assertThat(one.supplyAsync(this::lookAndScribble).join()).isEqualTo("[] {id=42} north");
        MDC.clear();
        REGION.remove();

        assertThat(one.supplyAsync(this::lookAndScribble).join()).isEqualTo("[] {} null");
        assertThat(one.supplyAsync(() -> Thread.currentThread().getContextClassLoader())
                        .join())
                .isSameAs(Thread.currentThread().getContextClassLoader());
    }

    @Test
    void aTaskHasItsCallersClassLoaderWhicheverThatIs() {
        Thread caller = Thread.currentThread();
        ClassLoader application = caller.getContextClassLoader();
        ClassLoader plugin = new ClassLoader(application) {};
        Supplier<ClassLoader> loaderInTask = () -> Thread.currentThread().getContextClassLoader();

        caller.setContextClassLoader(plugin);
        CompletableFuture<ClassLoader> first = one.supplyAsync(loaderInTask);
        caller.setContextClassLoader(application);

        assertThat(first.join()).isSameAs(plugin);
        assertThat(one.supplyAsync(loaderInTask).join()).isSameAs(application);
    }

    @Test
    void aCallerThatRunsATaskGetsItsOwnContextBack() {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        try (Gate gate = new Gate()) {
            one.execute(gate);
            assertThat(one.supplyAsync(this::lookAndScribble)).isCompletedWithValue("[] {id=42} north");
        }

        assertThat(basket.items() + " " + MDC.copy() + " " + REGION.get()).isEqualTo("[caller's] {id=42} north");
        assertThat(Thread.currentThread().getContextClassLoader()).isSameAs(loader);
    }

    @Test
    void theScopeEndsBeforeTheFutureCompletes() {
        assertThat(one.supplyAsync(basket::items).join()).containsExactly("destroyed with id 42");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theScopeLastsUntilAReturnedStageEndsOrIsGivenUp(boolean giveUp) {
        CompletableFuture<List<String>> items = new CompletableFuture<>();
        CompletableFuture<Object> later = new CompletableFuture<>();
        CompletableFuture<Object> result = work.future(() -> {
            items.complete(basket.items());
            return later;
        });
        Applications.eventually(() -> assertThat(one.stats().active()).isZero());
        assertThat(items.join()).isEmpty();

        MDC.put("id", "another");
        assertThat(giveUp ? result.cancel(false) : later.complete(1)).isTrue();

        settle();
        assertThat(items.join()).containsExactly("destroyed with id 42");
    }

    @Test
    void decoratorsNestByPriorityAndServeTheirOwnPool() {
        assertThat(decorated.supplyAsync(TRAIL::get).join()).isEqualTo("outer(42) inner(42) ");
        assertThat(one.supplyAsync(TRAIL::get).join()).isEqualTo("inner(42) ");
        assertThat(one.completedFuture(1)
                        .thenApplyAsync(value -> TRAIL.get(), decorated)
                        .join())
                .isEqualTo("outer(42) inner(42) ");
    }

    @Test
    void aUniHasTheContextOfTheCallAtEverySubscription() {
        Uni<String> uni = work.uni(() -> TRAIL.get() + lookAndScribble());
        MDC.put("id", "later");
        REGION.set("later");

        assertThat(List.of(uni.await().indefinitely(), uni.await().indefinitely()))
                .containsOnly("inner(42) [] {id=42} north");
    }

    @ParameterizedTest
    @CsvSource({"throw-at-call, at the call", "throw-on-pool, on the pool", "skip, did not run its task"})
    void aBrokenDecoratorFailsItsTask(String fault, String message) {
        MDC.put("id", fault);
        assertThat(Applications.failureOf(decorated.submit(() -> 1))).hasMessageContaining(message);

        FutureTask<Integer> hidden = new FutureTask<>(() -> 1);
        decorated.execute(hidden);
        assertThatThrownBy(hidden::get).isInstanceOf(CancellationException.class);

        FutureTask<Integer> inStage = new FutureTask<>(() -> 1);
        decorated.completedFuture(1).thenRunAsync(inStage);
        assertThatThrownBy(inStage::get).isInstanceOf(CancellationException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"decorator", "provider"})
    void aTaskThatFailsAfterItsBodyEndsItsUniAndItsScope(String culprit) {
        CompletableFuture<List<String>> items = new CompletableFuture<>();
        CompletableFuture<Void> unsubscribed = new CompletableFuture<>();
        MDC.put("id", culprit);
        REGION.set(culprit);
        Uni<Object> endless = work.decorated(() -> {
            items.complete(basket.items());
            return Uni.createFrom().nothing().onCancellation().invoke(() -> unsubscribed.complete(null));
        });
        REGION.set("north");

        assertThatThrownBy(() -> endless.await().atMost(Applications.PATIENCE)).hasMessage("after the body");
        assertThat(unsubscribed).isDone();
        assertThat(items.join()).containsExactly("destroyed with id " + culprit);
    }

    static Runnable leaveTrail(String name, Runnable task) {
        String id = MDC.get("id");
        return () -> {
            String before = TRAIL.get();
            TRAIL.set(before + name + "(" + id + ") ");
            try {
                task.run();
            } finally {
                TRAIL.set(before);
            }
        };
    }

    @Singleton
    @Priority(20)
    static class Inner implements TaskDecorator {
        @Override
        public Runnable decorate(Runnable task) {
            return leaveTrail("inner", task);
        }
    }

    @ApplicationScoped
    @Priority(10)
    @PoolName("decorated")
    static class Outer implements TaskDecorator {
        @Override
        public Runnable decorate(Runnable task) {
            return switch (MDC.get("id")) {
                case "throw-at-call" -> throw new IllegalStateException("at the call");
                case "throw-on-pool" ->
                    () -> {
                        throw new IllegalStateException("on the pool");
                    };
                case "decorator" ->
                    () -> {
                        task.run();
                        throw new IllegalStateException("after the body");
                    };
                case "skip" -> () -> {};
                default -> leaveTrail("outer", task);
            };
        }
    }

    public static class RegionProvider implements ThreadContextProvider {
        @Override
        public ThreadContextSnapshot currentContext(Map<String, String> properties) {
            return snapshot(REGION.get());
        }

        @Override
        public ThreadContextSnapshot clearedContext(Map<String, String> properties) {
            return snapshot(null);
        }

        private static ThreadContextSnapshot snapshot(String region) {
            return () -> {
                String before = REGION.get();
                REGION.set(region);
                return () -> {
                    REGION.set(before);
                    if ("provider".equals(region) && !region.equals(before)) {
                        throw new IllegalStateException("after the body");
                    }
                };
            };
        }

        @Override
        public String getThreadContextType() {
            return "Region";
        }
    }

    @RequestScoped
    static class Basket {
        private final List<String> items = new CopyOnWriteArrayList<>();

        List<String> items() {
            return items;
        }

        @PreDestroy
        void destroy() {
            items.add("destroyed with id " + MDC.get("id"));
        }
    }

    @Singleton
    static class Work {
        @Pooled("one")
        <T> CompletableFuture<T> future(Supplier<CompletableFuture<T>> body) {
            return body.get();
        }

        @Pooled("one")
        Uni<String> uni(Supplier<String> body) {
            return Uni.createFrom().item(body.get());
        }

        @Pooled("decorated")
        Uni<Object> decorated(Supplier<Uni<Object>> body) {
            return body.get();
        }
    }
}
