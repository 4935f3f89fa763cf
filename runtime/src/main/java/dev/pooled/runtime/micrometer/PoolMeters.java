package dev.pooled.runtime.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.Outcome;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.pool.TaskTimer;
import dev.pooled.runtime.pool.Timekeeping;
import dev.pooled.runtime.scheduler.Snapshot;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.search.Search;
import io.quarkus.runtime.LaunchMode;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.lang.reflect.Method;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Publishes Micrometer's usual executor meters and the pools' own. All but the timers read the pool's counters. */
@Singleton
public class PoolMeters implements Timekeeping, MeterBinder {

    /** Pools may exist before or after Quarkus has configured its registry, and meters must come after. */
    private final CompletableFuture<MeterRegistry> configured = new CompletableFuture<>();

    private final Set<String> pools = ConcurrentHashMap.newKeySet();

    @Override
    public void bindTo(MeterRegistry registry) {
        TagClashes.watch(registry);
        configured.complete(registry);
    }

    @Override
    public boolean publishesMetrics() {
        return true;
    }

    @Override
    public TaskTimer watch(Engine engine) {
        pools.add(engine.pool());
        Tags tags = Tags.of("name", engine.pool());
        return onceConfigured(registry -> {
            registerFigures(registry, engine, tags);
            Timer idle = Timer.builder("executor.idle")
                    .description("The time that tasks waited to start")
                    .tags(tags)
                    .register(registry);
            Timer run = Timer.builder("executor")
                    .description("The time that tasks ran")
                    .tags(tags)
                    .register(registry);
            return (waitNanos, runNanos) -> {
                idle.record(waitNanos, NANOSECONDS);
                run.record(runNanos, NANOSECONDS);
            };
        });
    }

    @Override
    public TaskTimer timerFor(String pool, Method method) {
        Tags tags = Tags.of("name", pool, "class", method.getDeclaringClass().getName(), "method", method.getName());
        return onceConfigured(registry -> {
            Timer run = Timer.builder("pooled.method")
                    .description("The time that calls of a pooled method ran")
                    .tags(tags)
                    .register(registry);
            Map<Outcome, Counter> failures = new EnumMap<>(Outcome.class);
            for (Outcome outcome : EnumSet.complementOf(EnumSet.of(Outcome.SUCCEEDED, Outcome.CANCELLED))) {
                failures.put(
                        outcome,
                        Counter.builder("pooled.method.failures")
                                .description("The calls of a pooled method that failed or never ran, by outcome")
                                .tags(tags)
                                .tag("outcome", tagOf(outcome))
                                .register(registry));
            }
            return new MethodMeters(run, failures);
        });
    }

    private static String tagOf(Outcome outcome) {
        return outcome.name().toLowerCase(Locale.ROOT);
    }

    private record MethodMeters(Timer run, Map<Outcome, Counter> failures) implements TaskTimer {

        @Override
        public void record(long waitNanos, long runNanos) {
            run.record(runNanos, NANOSECONDS);
        }

        @Override
        public void ended(Outcome outcome) {
            Counter counter = failures.get(outcome);
            if (counter != null) {
                counter.increment();
            }
        }
    }

    /** The registry is a static one. Quarkus empties it for a live reload, but not for the next test application. */
    @PreDestroy
    void unregisterAfterTest() {
        if (LaunchMode.current() == LaunchMode.TEST) {
            configured.thenAccept(registry -> Search.in(registry)
                    .name(name -> name.startsWith("executor") || name.startsWith("pooled."))
                    .tag("name", pools::contains)
                    .meters()
                    .forEach(registry::remove));
        }
    }

    private TaskTimer onceConfigured(Function<MeterRegistry, TaskTimer> registration) {
        if (configured.isDone()) {
            return registration.apply(configured.join());
        }
        CompletableFuture<TaskTimer> timer = configured.thenApply(registration);
        return new TaskTimer() {
            @Override
            public void record(long waitNanos, long runNanos) {
                timer.getNow(NONE).record(waitNanos, runNanos);
            }

            @Override
            public void ended(Outcome outcome) {
                timer.getNow(NONE).ended(outcome);
            }
        };
    }

    private static void registerFigures(MeterRegistry registry, Engine engine, Tags tags) {
        Figures figures = new Figures(registry, engine, tags);
        figures.gauge("executor.active", BaseUnits.THREADS, "The threads that are running tasks", Snapshot::active);
        figures.gauge("executor.pool.size", BaseUnits.THREADS, "The threads in the pool", Snapshot::threads);
        figures.gauge(
                "executor.pool.core",
                BaseUnits.THREADS,
                "The pool's core size",
                now -> now.limits().coreSize());
        figures.gauge(
                "executor.pool.max",
                BaseUnits.THREADS,
                "The pool's maximum size",
                now -> now.limits().maxSize());
        figures.gauge("executor.queued", BaseUnits.TASKS, "The tasks in the queue", Snapshot::queued);
        figures.gauge(
                "executor.queue.remaining",
                BaseUnits.TASKS,
                "The free places in the queue",
                now -> Math.max(now.limits().queueCapacity() - now.placesTaken(), 0));
        figures.gauge(
                "pooled.pending.stages", null, "The tasks whose returned stage is unfinished", Snapshot::pendingStages);
        figures.gauge("pooled.paused", null, "1 if the pool is paused, else 0", now -> now.paused() ? 1 : 0);
        figures.counter("pooled.retries", "The attempts after a task's first", Snapshot::retries)
                .register(registry);
        figures.counter("executor.completed", "The tasks that have run", Snapshot::completed)
                .baseUnit(BaseUnits.TASKS)
                .register(registry);
        figures.counter("pooled.caller.runs", "The tasks that ran on their caller's thread", Snapshot::callerRuns)
                .register(registry);
        for (Outcome outcome : Outcome.values()) {
            figures.counter("pooled.tasks", "The tasks that have ended, by outcome", now -> now.count(outcome))
                    .tag("outcome", tagOf(outcome))
                    .register(registry);
        }
    }

    /** Meters hold their object weakly, so it has to be the engine, which lives as long as the application. */
    private record Figures(MeterRegistry registry, Engine engine, Tags tags) {

        void gauge(String name, @Nullable String unit, String description, ToDoubleFunction<Snapshot> figure) {
            Gauge.builder(name, engine, pool -> figure.applyAsDouble(pool.snapshot()))
                    .baseUnit(unit)
                    .description(description)
                    .tags(tags)
                    .register(registry);
        }

        FunctionCounter.Builder<Engine> counter(String name, String description, ToDoubleFunction<Snapshot> figure) {
            return FunctionCounter.builder(name, engine, pool -> figure.applyAsDouble(pool.snapshot()))
                    .description(description)
                    .tags(tags);
        }
    }
}
