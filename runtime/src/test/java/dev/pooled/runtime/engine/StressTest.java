package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.threads.ServiceThreads;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs in a JVM of its own with a 128 MB heap. {@code -Dstress.tasks=10000000} makes it long. */
class StressTest {

    private static final int TASKS = Integer.getInteger("stress.tasks", 360_000);
    private static final int SUBMITTERS = 8;

    private final ServiceThreads services = new ServiceThreads();
    private final Queue<Throwable> faults = new ConcurrentLinkedQueue<>();
    private final Set<Thread> liveWorkers = ConcurrentHashMap.newKeySet();
    private final Map<Outcome, LongAdder> settled = new ConcurrentHashMap<>();

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "false, true"})
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void nothingIsLostOrRunTwice(boolean threadsFirst, boolean tinyTasks) throws InterruptedException {

        long millisecond = MILLISECONDS.toNanos(1);
        Engine engine = new Engine(
                new EngineSettings(
                        "stress",
                        new PoolLimits(2, 8, 64),
                        RejectionPolicy.CUSTOM,
                        threadsFirst,
                        false,
                        5 * millisecond,
                        true,
                        millisecond,
                        millisecond,
                        1_000),
                new RealHost(tinyTasks),
                this::trackedThread,
                services.newCallbackThreads(),
                (task, stats) ->
                        RejectionPolicy.values()[(int) (stats.submitted() % RejectionPolicy.CUSTOM.ordinal())]);
        int each = TASKS / 3 / SUBMITTERS;

        List<Thread> submitters = IntStream.range(0, SUBMITTERS)
                .mapToObj(seed -> new Thread(() -> submit(each, new SplittableRandom(seed), engine)))
                .toList();
        submitters.forEach(Thread::start);
        for (Thread submitter : submitters) {
            submitter.join();
        }

        assertThat(engine.awaitIdle(SECONDS.toNanos(60))).isTrue();
        assertThat(engine.stop()).isEmpty();
        assertThat(faults).isEmpty();
        Snapshot stats = engine.snapshot();
        assertThat(stats.submitted()).isGreaterThanOrEqualTo((long) each * SUBMITTERS);
        assertThat(settled.values().stream().mapToLong(LongAdder::sum).sum()).isEqualTo(stats.submitted());
        settled.forEach((outcome, count) ->
                assertThat(stats.count(outcome)).as("%s", outcome).isEqualTo(count.sum()));
        assertThat(settled.keySet()).containsAll(EnumSet.complementOf(EnumSet.of(Outcome.ABANDONED, Outcome.EXPIRED)));
        assertThat(tinyTasks || stats.count(Outcome.EXPIRED) > 0).isTrue();
        Rig.eventually(() -> assertThat(liveWorkers).isEmpty());
    }

    @AfterEach
    void stopHelpers() {
        services.close();
    }

    private void submit(int count, SplittableRandom random, Engine engine) {
        Task[] recent = new Task[16];
        for (int i = 0; i < count; i++) {
            Task task = new Job(Task.Kind.values()[random.nextInt(4)], random.nextInt(1000), engine);
            recent[i % recent.length] = task;
            engine.submit(task);
            if (random.nextInt(10) == 0 && i >= recent.length) {
                engine.cancel(recent[random.nextInt(recent.length)], random.nextBoolean());
            }
            if (random.nextInt(500) == 0) {
                int max = random.nextInt(1, 12);
                engine.resize(new PoolLimits(random.nextInt(max + 1), max, random.nextInt(4) * 50));
            }
        }
    }

    private Thread trackedThread(Runnable worker) {
        Thread thread = new Thread(() -> {
            worker.run();
            liveWorkers.remove(Thread.currentThread());
        });
        liveWorkers.add(thread);
        return thread;
    }

    private final class Job extends Task {

        private final Kind kind;
        private final int fate;
        private final Engine engine;
        private final AtomicBoolean ran = new AtomicBoolean();
        private final AtomicBoolean ended = new AtomicBoolean();

        Job(Kind kind, int fate, Engine engine) {
            this.kind = kind;
            this.fate = fate;
            this.engine = engine;
        }

        @Override
        protected Object run(boolean borrowedThread) throws InterruptedException {
            expect(!ran.getAndSet(true), "ran twice");
            expect(
                    !Thread.currentThread().isInterrupted() || borrowedThread || outcome() != null,
                    "got another task's interrupt");
            if (fate == 0 && !borrowedThread) {
                // Only the run timeout ends this.
                new CountDownLatch(1).await();
            } else if (fate < 30) {
                throw new IllegalStateException("failed on purpose");
            } else if (fate < 60) {
                engine.submit(new Job(kind, fate + 15, engine));
            }
            return fate;
        }

        @Override
        protected void deliver(Outcome outcome, Object result) {
            expect(!ended.getAndSet(true), "settled twice");
            expect(outcome != Outcome.SUCCEEDED || ran.get(), "succeeded without running");
            settled.computeIfAbsent(outcome, first -> new LongAdder()).increment();
        }

        private void expect(boolean holds, String fault) {
            if (!holds) {
                faults.add(new AssertionError("A task " + fault));
            }
        }

        @Override
        public Kind kind() {
            return kind;
        }

        @Override
        protected TaskInfo describe(boolean started) {
            return new TaskInfo("stress", "Job#run", List.of(), started);
        }

        @Override
        protected void ran(long waitNanos, long runNanos) {}
    }

    private final class RealHost extends FakeHost {

        private final int slowdown;

        /** A clock that runs slow makes tasks tiny on any machine, so that workers spin and are woken one at a time. */
        RealHost(boolean tinyTasks) {
            slowdown = tinyTasks ? 100 : 1;
        }

        @Override
        public long now() {
            return services.now() / slowdown;
        }

        @Override
        public Alarm newAlarm(Runnable action) {
            Alarm real = services.newAlarm(action);
            return new Alarm() {
                @Override
                public void ringBy(long time) {
                    real.ringBy(time * slowdown);
                }

                @Override
                public boolean isSet() {
                    return real.isSet();
                }
            };
        }

        @Override
        public void report(String message, Throwable failure) {
            faults.add(failure);
        }
    }
}
