package dev.pooled.runtime.advice;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Measures, on a few tasks at a time, how much of their run time they stand in line for a processor. From outside the
 * thread that cannot be told from waiting, and a pool that is far too large would seem to need all its threads.
 */
public final class StallSampler {

    /** Of all tasks sampled so far. Both stay zero where the system does not tell, as only Linux does. */
    public record Totals(long runNanos, long stalledNanos) {}

    private record Reading(long time, long stalledNanos) {}

    private static final int TASKS_PER_ROUND = 16;
    private static final int ATTEMPTS = 3;

    private final Path schedulerStats = Path.of("/proc/thread-self/schedstat");
    private final AtomicInteger wanted = new AtomicInteger();
    private Totals totals = new Totals(0, 0);

    /** Has the next few tasks measured. */
    public void startRound() {
        wanted.set(TASKS_PER_ROUND);
    }

    public synchronized Totals totals() {
        return totals;
    }

    public boolean wantsTask() {
        return wanted.get() > 0 && wanted.getAndDecrement() > 0;
    }

    public @Nullable Object measure(Callable<@Nullable Object> body) throws Exception {
        Reading before = read();
        try {
            return body.call();
        } finally {
            Reading after = read();
            if (before != null && after != null) {
                add(after.time() - before.time(), after.stalledNanos() - before.stalledNanos());
            }
        }
    }

    private synchronized void add(long runNanos, long stalledNanos) {
        totals = new Totals(totals.runNanos() + runNanos, totals.stalledNanos() + stalledNanos);
    }

    /** The clock and the count belong together only if the thread did not stall between them. */
    private @Nullable Reading read() {
        try {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                long stalled = stalledNanos();
                long time = System.nanoTime();
                if (stalledNanos() == stalled) {
                    return new Reading(time, stalled);
                }
            }
            return null;
        } catch (IOException notLinux) {
            return null;
        }
    }

    private long stalledNanos() throws IOException {
        return Long.parseLong(Files.readString(schedulerStats).split(" ", -1)[1]);
    }
}
