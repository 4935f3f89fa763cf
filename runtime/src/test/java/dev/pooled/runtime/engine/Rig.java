package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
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

    static final Scheduling DEFAULT_SCHEDULING = new Scheduling(1, null, Scheduling.Rates.NONE, false, 100, 1_000);

    public final FakeHost host = new FakeHost();
    final List<Thread> threads = new CopyOnWriteArrayList<>();

    public RejectionPolicy policy = RejectionPolicy.ABORT;
    RejectionHandler handler = (task, stats) -> RejectionPolicy.ABORT;
    ThreadFactory factory = Thread::new;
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
                work -> {
                    Thread thread = factory.newThread(work);
                    threads.add(thread);
                    return thread;
                },
                callback -> callbackThreads.execute(callback),
                handler);
        return settings;
    }

    TestTask blocker(Task.Kind kind) {
        return blocker(new TestTask(kind, null));
    }

    TestTask blocker(TaskOptions options) {
        return blocker(new TestTask(Task.Kind.RESULT, options, null));
    }

    private TestTask blocker(TestTask task) {
        blockers.add(task);
        return task;
    }

    /** Submits a task that blocks until it is finished. */
    public TestTask block() {
        return submit(blocker(Task.Kind.RESULT));
    }

    public List<TestTask> block(int count) {
        return Stream.generate(this::block).limit(count).toList();
    }

    public TestTask run(Callable<?> body) {
        return submit(new TestTask(Task.Kind.RESULT, body));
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

    /** Every test ends by showing that the counts add up and that no thread is left. */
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
    }
}
