package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Runs callbacks that may block, so that none holds up another. One thread serves while they return promptly, and the
 * threads double whenever all of them are stuck.
 */
public final class Courier implements Executor {

    private static final long STALL_MILLIS = 5;

    private final Queue<Runnable> pending = new ArrayDeque<>();
    private final Executor threads;
    private final ScheduledExecutorService timer;
    private int carriers;
    private boolean watching;
    private boolean progressed;

    /** The executor must start each of its tasks at once, on a thread of its own. */
    public Courier(Executor threads, ScheduledExecutorService timer) {
        this.threads = threads;
        this.timer = timer;
    }

    @Override
    public synchronized void execute(Runnable callback) {
        pending.add(callback);
        if (carriers == 0) {
            addCarriers(1);
        }
        watch();
    }

    private void watch() {
        if (!watching && !pending.isEmpty()) {
            watching = true;
            progressed = false;
            timer.schedule(this::check, STALL_MILLIS, MILLISECONDS);
        }
    }

    private synchronized void check() {
        watching = false;
        if (!progressed) {
            addCarriers(Math.min(pending.size(), Math.max(carriers, 1)));
        }
        watch();
    }

    private void addCarriers(int count) {
        for (int i = 0; i < count; i++) {
            try {
                threads.execute(this::carry);
            } catch (OutOfMemoryError noThread) {
                // The next check tries again.
                return;
            }
            carriers++;
        }
    }

    private void carry() {
        for (Runnable callback = next(); callback != null; callback = next()) {
            Thread.interrupted();
            callback.run();
        }
    }

    private synchronized @Nullable Runnable next() {
        Runnable callback = pending.poll();
        progressed = true;
        if (callback == null) {
            carriers--;
        }
        return callback;
    }
}
