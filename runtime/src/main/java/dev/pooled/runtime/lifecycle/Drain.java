package dev.pooled.runtime.lifecycle;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.PoolDraining;
import dev.pooled.PoolStopped;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.Engines;
import dev.pooled.runtime.scheduler.Activity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** Lets all pools finish their work side by side, each until its own timeout. */
public final class Drain {

    /** With the grace below, this keeps a live reload under two seconds. */
    public static final Duration DEV_MODE_TIMEOUT = Duration.ofSeconds(1);

    private static final Logger LOG = Logger.getLogger(Drain.class);

    /** For interrupted tasks to roll back and for futures to fail, before the application hears what was abandoned. */
    private static final long GRACE_NANOS = MILLISECONDS.toNanos(500);

    /** How often tasks that are themselves waiting for the shutdown are looked for. */
    private static final long EXIT_CHECK_NANOS = MILLISECONDS.toNanos(500);

    /** A thread in one of these methods will not return before the application has stopped. */
    private static final Set<String> EXITS =
            Set.of("java.lang.Runtime.exit", "io.quarkus.runtime.Quarkus.blockingExit");

    private final Map<Engine, List<TaskInfo>> abandoned = new HashMap<>();
    private final Map<Engine, Duration> timeouts;
    private final Consumer<Object> events;

    public Drain(Map<Engine, Duration> timeouts, Consumer<Object> events) {
        this.timeouts = timeouts;
        this.events = events;
    }

    public void run() {
        // A leftover interrupt would cut every wait short, and abandon tasks that could have finished.
        boolean interrupted = Thread.interrupted();
        long start = System.nanoTime();
        List<Engine> running = new ArrayList<>(timeouts.keySet());
        running.forEach(engine -> events.accept(new PoolDraining(engine.pool())));
        timeouts.forEach((engine, timeout) -> engine.drain(NANOSECONDS.convert(timeout) - (System.nanoTime() - start)));
        for (Duration timeout : new TreeSet<>(timeouts.values())) {
            // An idle pool stays open while others work, because their tasks may yet submit to it.
            awaitIdle(running, start, NANOSECONDS.convert(timeout));
            List<Engine> due = running.stream()
                    .filter(engine -> timeout.equals(timeouts.get(engine)))
                    .toList();
            running.removeAll(due);
            stop(due);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void awaitIdle(List<Engine> engines, long start, long timeoutNanos) {
        long left;
        do {
            engines.forEach(this::writeOffExitingThreads);
            left = timeoutNanos - (System.nanoTime() - start);
        } while (!Engines.awaitIdle(engines, Math.min(left, EXIT_CHECK_NANOS))
                && left > EXIT_CHECK_NANOS
                && !Thread.currentThread().isInterrupted());
    }

    /** A task that has called {@code System.exit} is waiting for the drain, so the drain cannot wait for it. */
    private void writeOffExitingThreads(Engine engine) {
        engine.activities().stream()
                .map(Activity::thread)
                .filter(thread -> thread != null && isExiting(thread))
                .distinct()
                .forEach(thread -> abandonedBy(engine).addAll(engine.writeOff(thread)));
    }

    private static boolean isExiting(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .anyMatch(frame -> EXITS.contains(frame.getClassName() + "." + frame.getMethodName()));
    }

    private List<TaskInfo> abandonedBy(Engine engine) {
        return abandoned.computeIfAbsent(engine, none -> new ArrayList<>());
    }

    private void stop(List<Engine> engines) {
        engines.forEach(engine -> abandonedBy(engine).addAll(engine.stop()));
        List<PoolStopped> stopped = engines.stream()
                .map(engine -> new PoolStopped(engine.pool(), List.copyOf(abandonedBy(engine))))
                .toList();
        Engines.awaitIdle(engines, GRACE_NANOS);
        engines.stream().filter(engine -> !abandonedBy(engine).isEmpty()).forEach(this::warn);
        stopped.forEach(events);
    }

    private void warn(Engine engine) {
        List<TaskInfo> tasks = abandonedBy(engine);
        String byMethod = tasks.stream()
                .collect(Collectors.groupingBy(TaskInfo::name, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(method -> method.getValue() + " of " + method.getKey())
                .collect(Collectors.joining(", "));
        LOG.warnf(
                "Pool %s abandoned %d unfinished tasks at shutdown: %s. %s, make them durable, or save them on PoolStopped.",
                engine.pool(),
                tasks.size(),
                byMethod,
                engine.isPaused()
                        ? "The pool is paused. Resume it first"
                        : "Raise " + Keys.of(engine.pool(), "shutdown.timeout"));
    }
}
