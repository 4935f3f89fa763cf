package dev.pooled.runtime.durable;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.durable.claim.DatabaseThreads;
import dev.pooled.runtime.durable.sql.TaskCensus;
import io.quarkus.runtime.BlockingOperationControl;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The figures of stored tasks, for the gauges. They are read in the background, so a silent database holds no scrape up. */
final class StoredFigures {

    private static final Logger LOG = Logger.getLogger(StoredFigures.class);

    /** The gauges of one scrape share a query. */
    private static final long FRESH_NANOS = MILLISECONDS.toNanos(100);

    /** A scrape waits this long in all, and then takes the figures from before. */
    private static final long WAIT_NANOS = MILLISECONDS.toNanos(250);

    /** After this long without an answer, the figures are unknown. */
    private static final long STALE_NANOS = SECONDS.toNanos(10);

    private final Supplier<Map<String, TaskCensus.Figures>> query;
    private final DatabaseThreads threads;
    private final Alarm alarm;

    @GuardedBy("this")
    private @Nullable Map<String, TaskCensus.Figures> latest;

    @GuardedBy("this")
    private long answeredAt = -FRESH_NANOS;

    @GuardedBy("this")
    private long askedAt = Alarm.NEVER;

    StoredFigures(Supplier<Map<String, TaskCensus.Figures>> query, DatabaseThreads threads) {
        this.query = query;
        this.threads = threads;
        this.alarm = threads.newAlarm(DatabaseThreads.QUERIES, this::refresh);
    }

    /** NaN if the figure is unknown. */
    synchronized double read(String pool, ToDoubleFunction<TaskCensus.Figures> figure) {
        if (askedAt == Alarm.NEVER && threads.now() - answeredAt >= FRESH_NANOS) {
            askedAt = threads.now();
            alarm.ringBy(0);
        }
        try {
            while (askedAt != Alarm.NEVER && waited() < WAIT_NANOS && BlockingOperationControl.isBlockingAllowed()) {
                NANOSECONDS.timedWait(this, WAIT_NANOS - waited());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return latest == null || waited() > STALE_NANOS
                ? Double.NaN
                : figure.applyAsDouble(latest.getOrDefault(pool, TaskCensus.Figures.NONE));
    }

    @GuardedBy("this")
    private long waited() {
        return threads.now() - askedAt;
    }

    private void refresh() {
        Map<String, TaskCensus.Figures> figures = null;
        try {
            figures = query.get();
        } catch (RuntimeException e) {
            // An outage is reported by the claims.
            LOG.debug("Could not count the stored tasks", e);
        }
        synchronized (this) {
            latest = figures;
            answeredAt = threads.now();
            askedAt = Alarm.NEVER;
            notifyAll();
        }
    }
}
