package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.scheduler.EngineSettings;
import dev.pooled.runtime.scheduler.Scheduling;
import dev.pooled.runtime.scheduler.Snapshot;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Traits;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** An engine with a fake clock. Set the fields, then call {@link #start}. */
public class Rig implements AutoCloseable {

    public static final Scheduling DEFAULT_SCHEDULING =
            new Scheduling(1, null, Scheduling.Rates.NONE, false, 100, 1_000);

    public final FakeHost host = new FakeHost();
    final List<Thread> threads = new CopyOnWriteArrayList<>();

    public RejectionPolicy policy = RejectionPolicy.ABORT;
    RejectionHandler handler = (task, stats) -> RejectionPolicy.ABORT;
    ThreadFactory factory = Thread::new;
    boolean expectsFaults;
    boolean threadsFirst;
    boolean threadPerTask;
    boolean coreTimesOut;
    long keepAlive = TimeUnit.DAYS.toNanos(1);
    long queueTimeout;
    long runTimeout;
    int maxPendingStages = 100;
    Scheduling scheduling = DEFAULT_SCHEDULING;
    volatile Executor callbackThreads = Runnable::run;

    public Engine engine;

    private final Queue<TestTask> blockers = new ConcurrentLinkedQueue<>();

    public EngineSettings start(int core, int max, int queue) {
        EngineSettings settings = new EngineSettings(
                "test",
                new PoolLimits(core, max, queue),
                policy,
                threadsFirst,
                threadPerTask,
                keepAlive,
                coreTimesOut,
                queueTimeout,
                runTimeout,
                maxPendingStages,
                scheduling);
        engine = new Engine(
                settings,
                host,
                new WaitGraph(),
                work -> {
                    Thread thread = factory.newThread(work);
                    threads.add(thread);
                    return thread;
                },
                callback -> callbackThreads.execute(callback),
                handler);
        return settings;
    }

    TestTask blocker(Traits kind) {
        return blocker(new TestTask(kind, null));
    }

    TestTask blocker(TaskOptions options) {
        return blocker(new TestTask(Traits.RESULT, options, null));
    }

    private TestTask blocker(TestTask task) {
        blockers.add(task);
        return task;
    }

    /** Submits a task that blocks until it is finished. */
    public TestTask block() {
        return submit(blocker(Traits.RESULT));
    }

    public List<TestTask> block(int count) {
        return Stream.generate(this::block).limit(count).toList();
    }

    public TestTask run(Callable<?> body) {
        return submit(new TestTask(Traits.RESULT, body));
    }

    TestTask submit(TestTask task) {
        engine.submit(task);
        return task;
    }

    Thread submitElsewhere(TestTask task) {
        Thread submitter = new Thread(() -> engine.submit(task));
        submitter.start();
        return submitter;
    }

    public void awaitIdle() {
        assertThat(engine.awaitIdle(SECONDS.toNanos(30))).isTrue();
    }

    public static void eventually(Runnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofNanos(100_000))
                .atMost(Duration.ofSeconds(30))
                .untilAsserted(assertion::run);
    }

    /** Every test ends by showing that the counts add up, that no thread is left, and that nothing has gone wrong inside. */
    @Override
    public void close() throws InterruptedException {
        blockers.forEach(TestTask::finish);
        engine.stop();
        awaitIdle();
        Snapshot stats = engine.snapshot();
        assertThat(Arrays.stream(Outcome.values()).mapToLong(stats::count).sum())
                .isEqualTo(stats.submitted());
        for (Thread thread : threads) {
            thread.join(SECONDS.toMillis(30));
            assertThat(thread.isAlive()).isFalse();
        }
        assertThat(host.reported).filteredOn(failure -> !expectsFaults).isEmpty();
    }
}
