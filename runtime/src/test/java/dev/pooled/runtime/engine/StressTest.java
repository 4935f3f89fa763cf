package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskInfo;
import dev.pooled.TaskPriority;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.scheduler.Continuation;
import dev.pooled.runtime.scheduler.EngineSettings;
import dev.pooled.runtime.scheduler.Internals;
import dev.pooled.runtime.scheduler.Scheduling;
import dev.pooled.runtime.scheduler.Snapshot;
import dev.pooled.runtime.scheduler.Task;
import dev.pooled.runtime.scheduler.TaskKey;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Trait;
import dev.pooled.runtime.scheduler.Traits;
import dev.pooled.runtime.threads.ServiceThreads;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs in a JVM of its own with a 128 MB heap. {@code -Dstress.tasks=10000000} makes it long. */
class StressTest {

    private static final int TASKS = Integer.getInteger("stress.tasks", 360_000);
    private static final int SUBMITTERS = 8;
    private static final List<Traits> KINDS = List.of(
            Traits.BARE,
            Traits.VOID,
            Traits.RESULT,
            Traits.SUBMITTED,
            Traits.STAGE,
            Traits.FAN_OUT,
            Traits.ITEM,
            Traits.PART,
            Traits.EXTERNAL);

    private final ServiceThreads services = new ServiceThreads();
    private final Queue<Throwable> faults = new ConcurrentLinkedQueue<>();
    private final Set<Thread> liveWorkers = ConcurrentHashMap.newKeySet();
    private final Set<Traits> kindsRun = ConcurrentHashMap.newKeySet();
    private final Map<Outcome, LongAdder> settled = new ConcurrentHashMap<>();

    private boolean timeouts;

    @ParameterizedTest
    @CsvSource({
        "false, false, true",
        "true, false, true",
        "false, true, true",
        "false, false, false",
        "false, true, false"
    })
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void nothingIsLostRunTwiceOrOutOfOrder(boolean threadsFirst, boolean tinyTasks, boolean timeouts)
            throws InterruptedException {
        this.timeouts = timeouts;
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
                        timeouts ? millisecond : 0,
                        timeouts ? millisecond : 0,
                        1_000,
                        new Scheduling(1, null, Scheduling.Rates.NONE, false, 1_000, 100_000)),
                new RealHost(tinyTasks),
                new WaitGraph(),
                this::trackedThread,
                services.newCallbackThreads(),
                (task, stats) ->
                        RejectionPolicy.values()[(int) (stats.submitted() % RejectionPolicy.CUSTOM.ordinal())]);
        int each = TASKS / 5 / SUBMITTERS;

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
        assertThat(engine.<Integer>update(Internals::keysKept)).isZero();
        assertThat(engine.snapshot().retries()).isPositive();
        Snapshot stats = engine.snapshot();
        assertThat(stats.submitted()).isGreaterThanOrEqualTo((long) each * SUBMITTERS);
        assertThat(settled.values().stream().mapToLong(LongAdder::sum).sum()).isEqualTo(stats.submitted());
        settled.forEach((outcome, count) ->
                assertThat(stats.count(outcome)).as("%s", outcome).isEqualTo(count.sum()));
        assertThat(settled.keySet())
                .containsAll(EnumSet.complementOf(EnumSet.of(Outcome.ABANDONED, Outcome.EXPIRED, Outcome.TIMED_OUT)));
        assertThat(stats.count(Outcome.TIMED_OUT) > 0).isEqualTo(timeouts);
        assertThat(kindsRun).containsExactlyInAnyOrderElementsOf(KINDS);
        assertThat(!timeouts || tinyTasks || stats.count(Outcome.EXPIRED) > 0).isTrue();
        Rig.eventually(() -> assertThat(liveWorkers).isEmpty());
    }

    @AfterEach
    void stopHelpers() {
        services.close();
    }

    private void submit(int count, SplittableRandom random, Engine engine) {
        Task[] recent = new Task[16];
        List<Key> keys = Stream.generate(Key::new).limit(5).toList();
        for (int i = 0; i < count; i++) {
            // Each submitter has keys of its own, so it knows the order in which their tasks were accepted.
            Key key = random.nextBoolean() ? null : keys.get(random.nextInt(keys.size()));
            TaskOptions options = new TaskOptions(
                    key == null ? null : TaskKey.of(key),
                    TaskPriority.values()[random.nextInt(3)],
                    random.nextInt(1, 3),
                    null);
            Task task =
                    switch (random.nextInt(40)) {
                        case 0 ->
                            new Job(
                                    Traits.EXTERNAL,
                                    TaskOptions.DEFAULT.withKey(new TaskKey("method", false)),
                                    i,
                                    random.nextInt(1000),
                                    engine);
                        case 1 ->
                            new Job(
                                    Traits.FAN_OUT,
                                    TaskOptions.DEFAULT.withKey(
                                            key == null ? new TaskKey(new Object(), false) : TaskKey.of(key)),
                                    i,
                                    random.nextInt(1000),
                                    engine);
                        default -> new Job(KINDS.get(random.nextInt(5)), options, i, random.nextInt(1000), engine);
                    };
            recent[i % recent.length] = task;
            engine.submit(task);
            if (random.nextInt(10) == 0 && i >= recent.length) {
                engine.cancel(recent[random.nextInt(recent.length)], random.nextBoolean());
            }
            if (random.nextInt(2_000) == 0) {
                engine.setPaused(true);
                engine.setPaused(false);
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

    /** Only the engine's guarantees keep two threads from using one at once. */
    private static final class Key {
        final AtomicBoolean taken = new AtomicBoolean();
        int lastStarted;
    }

    private final class Job extends Task {

        private final Traits kind;
        private final int number;
        private final int fate;
        private final Engine engine;
        private final AtomicInteger runs = new AtomicInteger();
        private final CompletableFuture<Outcome> ended = new CompletableFuture<>();

        Job(Traits kind, TaskOptions options, int number, int fate, Engine engine) {
            super(kind, options);
            this.kind = kind;
            this.number = number;
            this.fate = fate;
            this.engine = engine;
        }

        @Override
        public Object run(boolean borrowedThread) throws InterruptedException {
            kindsRun.add(kind);
            if (options().key() == null || !(options().key().value() instanceof Key key)) {
                return meetFate(borrowedThread);
            }
            expect(!key.taken.getAndSet(true), "ran beside another of its key");
            expect(key.lastStarted <= number, "ran after a later one of its key");
            key.lastStarted = number;
            try {
                return meetFate(borrowedThread);
            } finally {
                key.taken.set(false);
            }
        }

        private Object meetFate(boolean borrowedThread) throws InterruptedException {
            expect(runs.incrementAndGet() <= options().attempts(), "ran too often");
            expect(
                    !Thread.currentThread().isInterrupted()
                            || borrowedThread
                            || outcome() != null
                            || attempt() > runs.get(),
                    "got another task's interrupt");
            if (kind == Traits.FAN_OUT) {
                return items();
            } else if (fate == 0 && timeouts && !borrowedThread) {
                // Only the run timeout ends this.
                new CountDownLatch(1).await();
            } else if (fate < 30) {
                throw new IllegalStateException("failed on purpose");
            } else if (fate < 60 && !has(Trait.SUBTASK)) {
                engine.submit(new Job(kind, TaskOptions.DEFAULT, 0, fate + 15, engine));
            } else if (fate < 70 && !has(Trait.SUBTASK)) {
                engine.submit(new Job(Traits.PART, TaskOptions.subtaskOf(this), 0, fate + 15, engine));
            }
            return fate;
        }

        private Continuation items() {
            List<Job> items = Stream.generate(() -> new Job(
                            Traits.ITEM,
                            TaskOptions.subtaskOf(this).withKey(options().key()),
                            number,
                            fate,
                            engine))
                    .limit(3)
                    .toList();
            return new Continuation() {
                @Override
                public void whenDone(BiConsumer<Object, Throwable> callback) {
                    items.forEach(engine::submit);
                    CompletableFuture.allOf(
                                    items.stream().map(item -> item.ended).toArray(CompletableFuture[]::new))
                            .whenComplete(callback);
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public boolean hasNextAttempt(Throwable failure) {
            return attempt() < options().attempts();
        }

        /** An item's call may have ended, and given its key to the next. */
        @Override
        public boolean isWanted() {
            return kind != Traits.ITEM || options().parent().outcome() == null;
        }

        @Override
        public void deliver(Outcome outcome, Object result, boolean borrowedThread) {
            expect(ended.complete(outcome), "settled twice");
            expect(outcome != Outcome.SUCCEEDED || runs.get() > 0, "succeeded without running");
            settled.computeIfAbsent(outcome, first -> new LongAdder()).increment();
        }

        private void expect(boolean holds, String fault) {
            if (!holds) {
                faults.add(new AssertionError("A task " + fault));
            }
        }

        @Override
        public TaskInfo describe(boolean started) {
            return new TaskInfo("stress", "Job#run", List.of(), started);
        }

        @Override
        public void ran(long waitNanos, long runNanos) {}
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
