package dev.pooled.runtime.threads;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.base.Bounds;
import dev.pooled.runtime.base.Host;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import org.jboss.logmanager.MDC;
import org.jspecify.annotations.Nullable;

/**
 * Runs application code that must not hold up the thread that sets it off, such as the callbacks of a future that has
 * timed out. One thread is enough while callbacks are quick. Whenever one has had to wait, the threads double, up to
 * {@link Bounds#CALLBACK_THREADS}.
 */
public final class CallbackThreads implements Executor {

    private static final long PATIENCE_NANOS = MILLISECONDS.toNanos(10);
    private static final long KEEP_ALIVE_NANOS = SECONDS.toNanos(5);

    /** A constant is made when the class is loaded, and a literal only when it is first used, maybe with a full heap. */
    private static final String FAILED = "A callback of a pool failed";

    private record Waiting(Runnable callback, long since) {}

    private final Host host;
    private final ThreadFactory factory;
    private final @Nullable Executor fallback;
    private final Alarm growth;

    @GuardedBy("this")
    private final Queue<Waiting> queue = new ArrayDeque<>();

    @GuardedBy("this")
    private int threads;

    @GuardedBy("this")
    private int idle;

    @GuardedBy("this")
    private boolean closed;

    /** The fallback takes the callbacks if no thread can be started. Without one, a thread is always kept. */
    CallbackThreads(Host host, ThreadFactory factory, @Nullable Executor fallback) {
        this.host = host;
        this.factory = factory;
        this.fallback = fallback;
        this.growth = host.newAlarm(this::grow);
    }

    /** The caller sees to it that the number of waiting callbacks is bounded. */
    @Override
    public void execute(Runnable callback) {
        long now = host.now();
        boolean hasThread;
        synchronized (this) {
            queue.add(new Waiting(callback, now));
            hasThread = threads > 0;
            notify();
        }
        growth.ringBy(now + PATIENCE_NANOS);
        if (!hasThread) {
            startThread();
        }
    }

    /** Takes a callback, unless too many are waiting. */
    public boolean offer(Runnable callback) {
        synchronized (this) {
            if (queue.size() >= Bounds.WAITING_DELIVERIES) {
                return false;
            }
        }
        execute(callback);
        return true;
    }

    /** From now on, a thread ends as soon as it has nothing to do. */
    synchronized void close() {
        closed = true;
        notifyAll();
    }

    private void grow() {
        int wanted;
        synchronized (this) {
            Waiting oldest = queue.peek();
            if (oldest == null) {
                return;
            }
            boolean overdue = host.now() - oldest.since() >= PATIENCE_NANOS;
            wanted = overdue ? Math.min(Math.max(threads, 1), queue.size() - idle) : 0;
        }
        while (wanted > 0 && startThread()) {
            wanted--;
        }
        growth.ringBy(host.now() + PATIENCE_NANOS);
    }

    boolean startThread() {
        synchronized (this) {
            if (threads >= Bounds.CALLBACK_THREADS) {
                return false;
            }
            threads++;
        }
        try {
            factory.newThread(this::work).start();
            return true;
        } catch (Throwable noThread) {
            synchronized (this) {
                threads--;
                while (threads == 0 && fallback != null && !queue.isEmpty()) {
                    fallback.execute(queue.element().callback());
                    queue.remove();
                }
            }
            return false;
        }
    }

    private void work() {
        boolean more = true;
        while (more) {
            try {
                more = runNext();
            } catch (Throwable failure) {
                host.report(FAILED, failure);
            }
        }
    }

    private boolean runNext() throws InterruptedException {
        // The last callback may have been another caller's.
        Thread.interrupted();
        MDC.clear();
        Waiting next = take();
        if (next != null) {
            next.callback().run();
        }
        return next != null;
    }

    /** Returns null if the current thread is to end. */
    private synchronized @Nullable Waiting take() throws InterruptedException {
        long end = host.now() + KEEP_ALIVE_NANOS;
        while (queue.isEmpty()) {
            boolean kept = fallback == null && threads == 1;
            if (closed || (!kept && host.now() >= end)) {
                threads--;
                return null;
            }
            idle++;
            try {
                NANOSECONDS.timedWait(this, kept ? Long.MAX_VALUE : end - host.now());
            } finally {
                idle--;
            }
        }
        return queue.remove();
    }
}
