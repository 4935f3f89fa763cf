package dev.pooled.deployment;

import static dev.pooled.deployment.Applications.PATIENCE;
import static dev.pooled.deployment.Applications.failureOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.PoolName;
import dev.pooled.PoolStats;
import dev.pooled.Pooled;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.Priority;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The interceptor hands the rest of each call to the test, which goes on with it from its own thread. */
class AsynchronousInterceptorTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
            quarkus.pooled.one.max-size=1
            quarkus.pooled.one.queue-capacity=0
            quarkus.pooled.one.rejection-policy=abort
            """);

    static final BlockingQueue<Runnable> HANDED_OVER = new LinkedBlockingQueue<>();

    @Inject
    Work work;

    @PoolName("one")
    Pool pool;

    @AfterEach
    void settle() {
        MDC.clear();
        assertThat(pool.awaitIdle(PATIENCE)).isTrue();
    }

    private Future<?> call(String type, Runnable body) {
        return switch (type) {
            case "stage" -> work.stage(body);
            case "uni" -> work.uni(body).subscribeAsCompletionStage();
            default -> {
                work.run(body);
                yield null;
            }
        };
    }

    private Runnable restOfCall() throws InterruptedException {
        Runnable rest = HANDED_OVER.poll(30, SECONDS);
        Applications.eventually(() -> assertThat(pool.stats().active()).isZero());
        return rest;
    }

    @ParameterizedTest
    @ValueSource(strings = {"stage", "uni", "void"})
    void theBodyWaitsForAThreadOfAFullPoolAndHasTheCallsContext(String type) throws Exception {
        CompletableFuture<String> ran = new CompletableFuture<>();
        MDC.put("request", "mine");
        call(type, () -> ran.complete(Thread.currentThread().getName() + " " + MDC.get("request")));
        MDC.clear();
        Runnable rest = restOfCall();

        try (Gate gate = new Gate()) {
            pool.execute(gate);
            rest.run();
            assertThat(ran).isNotDone();
        }

        assertThat(ran.get(30, SECONDS)).matches("one-task-worker-\\d+ mine");
    }

    @ParameterizedTest
    @ValueSource(strings = {"stage", "uni"})
    void theCallIsOneTaskWithTheBodysFailure(String type) throws Exception {
        PoolStats before = pool.stats();
        RuntimeException failure = new IllegalStateException();
        Future<?> result = call(type, () -> {
            throw failure;
        });

        restOfCall().run();

        assertThat(failureOf(result)).isSameAs(failure);
        settle();
        assertThat(pool.stats().submitted()).isEqualTo(before.submitted() + 1);
        assertThat(pool.stats().count(Outcome.FAILED)).isEqualTo(before.count(Outcome.FAILED) + 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"stage", "uni"})
    void theBodyNeverRunsAfterACancel(String type) throws Exception {
        AtomicBoolean ran = new AtomicBoolean();
        Future<?> result = call(type, () -> ran.set(true));
        Runnable rest = restOfCall();

        result.cancel(true);
        rest.run();

        settle();
        assertThat(ran).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"stage", "uni"})
    void aCancelInterruptsTheBody(String type) throws Exception {
        try (Gate gate = new Gate()) {
            Future<?> result = call(type, gate);
            restOfCall().run();
            gate.awaitArrivals(1);

            result.cancel(true);

            gate.awaitInterrupt();
        }
    }

    @Test
    void aWorkerThatWaitsForTheCallRunsItsBody() throws Exception {
        Future<?> outer = pool.submit(() -> work.stage(() -> {}).join());

        HANDED_OVER.poll(30, SECONDS).run();

        assertThat(outer).succeedsWithin(PATIENCE);
    }

    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    @interface Elsewhere {}

    @Elsewhere
    @Interceptor
    @Priority(1)
    static class HandingOver {

        @AroundInvoke
        Object handOver(InvocationContext call) {
            CompletableFuture<Void> goOn = new CompletableFuture<>();
            CompletableFuture<Object> result = goOn.thenCompose(go -> proceed(call));
            HANDED_OVER.add(() -> goOn.complete(null));
            return call.getMethod().getReturnType() == Uni.class
                    ? Uni.createFrom().completionStage(result)
                    : result;
        }

        @SuppressWarnings("unchecked")
        private static CompletionStage<Object> proceed(InvocationContext call) {
            try {
                Object returned = call.proceed();
                return returned instanceof Uni<?> uni
                        ? ((Uni<Object>) uni).subscribeAsCompletionStage()
                        : Objects.requireNonNullElse((CompletionStage<Object>) returned, completedFuture(null));
            } catch (Exception e) {
                return CompletableFuture.failedFuture(e);
            }
        }
    }

    @Singleton
    @Elsewhere
    @Pooled("one")
    static class Work {

        public void run(Runnable body) {
            body.run();
        }

        public CompletableFuture<Void> stage(Runnable body) {
            body.run();
            return null;
        }

        public Uni<Void> uni(Runnable body) {
            return Uni.createFrom().voidItem().invoke(body);
        }
    }
}
