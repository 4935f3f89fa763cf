package dev.pooled.extensions;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.pooled.Outcome;
import dev.pooled.Pooled;
import io.micrometer.core.annotation.Timed;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.instrumentation.annotations.WithSpan;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.quarkus.arc.Lock;
import io.quarkus.cache.CacheResult;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.constraints.Positive;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.junit.jupiter.api.Test;

/** Every other interceptor applies to the work on the pool, not to the hand-off. */
@QuarkusTest
class InterceptorsTest extends Harness {

    @Inject
    Intercepted bean;

    @Inject
    InMemorySpanExporter spans;

    @Inject
    MeterRegistry meters;

    @Test
    void theTasksSpanIsUnderTheRequestsAndStartsOnThePool() {
        spans.reset();
        holdUp("one");
        get("/traced", "guest").join();
        eventually(() -> assertThat(spans.getFinishedSpanItems())
                .anyMatch(span -> span.getName().equals("GET /traced")));
        assertThat(spans.getFinishedSpanItems())
                .noneMatch(span -> span.getName().equals("task"));

        release();

        eventually(() -> assertThat(spans.getFinishedSpanItems())
                .anyMatch(span -> span.getName().equals("task")));
        assertThat(span("task").getParentSpanContext())
                .isEqualTo(span("GET /traced").getSpanContext());
        assertThat(span("GET /traced").getKind()).isEqualTo(SpanKind.SERVER);
    }

    private SpanData span(String name) {
        return spans.getFinishedSpanItems().stream()
                .filter(span -> span.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theCacheHoldsTheResult() {
        assertThat(bean.cached("a").join())
                .isEqualTo(bean.cached("a").join())
                .isNotEqualTo(bean.cached("b").join())
                .startsWith("one-");
    }

    @Test
    void theLockIsHeldWhileTheTaskRuns() {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> leave = new CompletableFuture<>();
        bean.locked(() -> {
            entered.complete(null);
            leave.join();
        });
        entered.join();

        Throwable whileLocked = catchThrowable(bean::tryLock);
        leave.complete(null);

        assertThat(whileLocked).isInstanceOf(io.quarkus.arc.LockException.class);
    }

    @Test
    void retriesHappenInsideOneTask() {
        List<String> attempts = new CopyOnWriteArrayList<>();
        long failed = pools.get("one").stats().count(Outcome.FAILED);

        bean.retried(attempts);
        release();

        assertThat(attempts).hasSize(3).allMatch(thread -> thread.startsWith("one-"));
        assertThat(pools.get("one").stats().count(Outcome.FAILED)).isEqualTo(failed);
    }

    @Test
    void theTimerTimesTheWork() {
        holdUp("one");
        bean.timed();
        assertThat(meters.find("timed.work").timer()).isNull();

        release();

        assertThat(meters.get("timed.work").timer().count()).isEqualTo(1);
    }

    @Test
    void invalidArgumentsFailTheFuture() {
        assertThatThrownBy(bean.validated(-1)::join).hasCauseInstanceOf(ConstraintViolationException.class);
    }

    @Test
    void percentileAndHistogramSettingsApplyToThePoolsTimers() {
        bean.validated(1).join();

        assertThat(get("/q/metrics", "guest").join().body())
                .contains("executor_idle_seconds_bucket{name=\"one\"")
                .containsPattern("pooled_method_seconds\\{class=.*method=\"validated\",name=\"one\",quantile=\"0.99\"");
    }

    @Path("traced")
    public static class Traced {
        @Inject
        Intercepted bean;

        @GET
        public void call() {
            bean.traced();
        }
    }

    @ApplicationScoped
    static class Intercepted {

        @Pooled("one")
        @WithSpan("task")
        void traced() {}

        @Pooled("one")
        @CacheResult(cacheName = "results")
        CompletableFuture<String> cached(String key) {
            return completedFuture(thread() + UUID.randomUUID());
        }

        @Pooled("one")
        @Lock
        void locked(Runnable body) {
            body.run();
        }

        @Lock(time = 1)
        void tryLock() {}

        @Pooled("one")
        @Retry(maxRetries = 2, jitter = 0)
        void retried(List<String> attempts) {
            attempts.add(thread());
            if (attempts.size() < 3) {
                throw new IllegalStateException();
            }
        }

        @Pooled("one")
        @Timed("timed.work")
        void timed() {}

        @Pooled("one")
        CompletableFuture<Integer> validated(@Positive int amount) {
            return completedFuture(amount);
        }
    }

    static class Telemetry {
        @Produces
        @Singleton
        InMemorySpanExporter exporter() {
            return InMemorySpanExporter.create();
        }

        @Produces
        @Singleton
        MeterFilter distributions() {
            return new MeterFilter() {
                @Override
                public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
                    return switch (id.getName()) {
                        case "executor.idle" ->
                            DistributionStatisticConfig.builder()
                                    .percentilesHistogram(true)
                                    .build()
                                    .merge(config);
                        case "pooled.method" ->
                            DistributionStatisticConfig.builder()
                                    .percentiles(0.99)
                                    .build()
                                    .merge(config);
                        default -> config;
                    };
                }
            };
        }
    }
}
