package dev.pooled.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.engine.Courier;
import dev.pooled.runtime.engine.Host;
import io.quarkus.runtime.BlockingOperationControl;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import org.jboss.logging.Logger;

/** The few threads that serve all pools: deadlines, callbacks that may block, and periodic work. */
final class ServiceThreads implements Host {

    private static final Logger LOG = Logger.getLogger(ServiceThreads.class);
    private static final long COURIER_KEEP_ALIVE_SECONDS = 5;
    private static final long CLOSE_WAIT_NANOS = MILLISECONDS.toNanos(200);

    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Map<String, ScheduledThreadPoolExecutor> schedulers = new ConcurrentHashMap<>();
    private final Contexts contexts;
    private final ScheduledThreadPoolExecutor timer;
    private final ThreadPoolExecutor carriers;
    private final Courier courier;

    ServiceThreads(Contexts contexts) {
        this.contexts = contexts;
        this.timer = scheduler("timer");
        // It retries failed thread starts, so it cannot wait to be started until then.
        timer.prestartCoreThread();
        this.carriers = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                COURIER_KEEP_ALIVE_SECONDS,
                SECONDS,
                new SynchronousQueue<>(),
                threads("callback"),
                (late, closed) -> threads("callback").newThread(late).start());
        this.courier = new Courier(carriers, timer);
    }

    @Override
    public long now() {
        return System.nanoTime();
    }

    @Override
    public Future<?> schedule(Runnable action, long delayNanos) {
        return timer.schedule(logged(action), delayNanos, NANOSECONDS);
    }

    @Override
    public void handOff(Runnable action) {
        courier.execute(logged(action));
    }

    @Override
    public void report(String message, Throwable failure) {
        LOG.error(message, failure);
    }

    @Override
    public boolean mayBlock() {
        return BlockingOperationControl.isBlockingAllowed();
    }

    @Override
    public boolean continuesTask() {
        return contexts.runner().continuesTask();
    }

    /** Repeats an action on the thread of that name. */
    void repeat(String thread, Duration interval, Runnable action) {
        long nanos = NANOSECONDS.convert(interval);
        scheduler(thread).scheduleWithFixedDelay(logged(action), nanos, nanos, NANOSECONDS);
    }

    void close() {
        carriers.shutdown();
        schedulers.values().forEach(ExecutorService::shutdownNow);
        long deadline = now() + CLOSE_WAIT_NANOS;
        try {
            for (ExecutorService scheduler : schedulers.values()) {
                scheduler.awaitTermination(deadline - now(), NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private ScheduledThreadPoolExecutor scheduler(String thread) {
        return schedulers.computeIfAbsent(thread, name -> {
            ScheduledThreadPoolExecutor scheduler =
                    new ScheduledThreadPoolExecutor(1, threads(name), new ThreadPoolExecutor.DiscardPolicy());
            scheduler.setRemoveOnCancelPolicy(true);
            return scheduler;
        });
    }

    private ThreadFactory threads(String name) {
        return work -> WorkerThreads.prepare(WorkerThreads.platform(work), "pooled-" + name, loader);
    }

    /** An executor would swallow the failure, and stop repeating the action. */
    private Runnable logged(Runnable action) {
        return () -> {
            try {
                action.run();
            } catch (Throwable failure) {
                report("The pools' housekeeping failed", failure);
            }
        };
    }
}
