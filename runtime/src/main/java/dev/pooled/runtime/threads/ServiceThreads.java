package dev.pooled.runtime.threads;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.base.Host;
import io.quarkus.runtime.BlockingOperationControl;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import org.jboss.logging.Logger;

/** The threads that serve all pools: deadlines, callbacks that may block, and periodic work. */
public final class ServiceThreads implements Host {

    private static final Logger LOG = Logger.getLogger(ServiceThreads.class);
    private static final long CLOSE_WAIT_NANOS = MILLISECONDS.toNanos(200);

    private final long epoch = System.nanoTime();
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Map<String, AlarmThread> alarmThreads = new ConcurrentHashMap<>();
    private final List<CallbackThreads> callbackThreads = new CopyOnWriteArrayList<>();
    private final CallbackThreads shared;

    /** Starts the timer and one callback thread, which are needed most when no more threads can be started. */
    public ServiceThreads() {
        shared = new CallbackThreads(this, threads("callback"), null);
        shared.startThread();
        callbackThreads.add(shared);
    }

    @Override
    public long now() {
        return System.nanoTime() - epoch;
    }

    @Override
    public Alarm newAlarm(Runnable action) {
        return newAlarm("timer", action);
    }

    /** An alarm that rings on the thread of that name, where its action holds no deadline up. */
    public Alarm newAlarm(String thread, Runnable action) {
        return alarmThreads
                .computeIfAbsent(
                        thread, name -> new AlarmThread(this::now, threads(name), this::reportHousekeeping).start())
                .newAlarm(action);
    }

    @Override
    @SuppressWarnings("EmptyCatch")
    public void report(String message, Throwable failure) {
        try {
            LOG.error(message, failure);
        } catch (Throwable ignored) {
            // With no memory or stack left to log in, there is nobody to tell.
        }
    }

    private void reportHousekeeping(Throwable failure) {
        report("The pools' housekeeping failed", failure);
    }

    @Override
    public boolean mayBlock() {
        return BlockingOperationControl.isBlockingAllowed();
    }

    /** For work of the pools' own that seldom runs application code. It always has a thread. */
    public CallbackThreads shared() {
        return shared;
    }

    /** For callbacks that may be slow. They hold up none but each other. */
    public CallbackThreads newCallbackThreads() {
        CallbackThreads made = new CallbackThreads(this, threads("callback"), shared);
        callbackThreads.add(made);
        return made;
    }

    /** Repeats an action on the thread of that name, whether it fails or not. */
    public void repeat(String thread, Duration interval, Runnable action) {
        long nanos = NANOSECONDS.convert(interval);
        AtomicReference<Alarm> alarm = new AtomicReference<>();
        Runnable setAlarm = () -> requireNonNull(alarm.get()).ringBy(Alarm.after(now(), nanos));
        alarm.set(newAlarm(thread, () -> {
            try {
                action.run();
            } catch (Throwable failure) {
                reportHousekeeping(failure);
            }
            setAlarm.run();
        }));
        setAlarm.run();
    }

    public void close() {
        callbackThreads.forEach(CallbackThreads::close);
        alarmThreads.values().forEach(AlarmThread::close);
        try {
            for (AlarmThread thread : alarmThreads.values()) {
                thread.awaitEnd(CLOSE_WAIT_NANOS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private ThreadFactory threads(String name) {
        return work -> WorkerThreads.prepare(WorkerThreads.platform(work), "pooled-" + name, loader);
    }
}
