package dev.pooled.runtime.durable;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.durable.claim.DatabaseThreads;
import dev.pooled.runtime.report.StoredCounts;
import io.quarkus.runtime.BlockingOperationControl;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The figures of stored tasks, for gauges, alerts and listings. They are read in the background, so a silent database holds no scrape up. */
final class StoredFigures {

    private static final Logger LOG = Logger.getLogger(StoredFigures.class);

    /** The gauges of one scrape share a query. */
    private static final long FRESH_NANOS = MILLISECONDS.toNanos(100);

    /** Counting a large table is slow, so it may take only a share of the time. */
    private static final int REST_PER_QUERY = 4;

    /** A scrape waits this long in all, and then takes the figures from before. */
    private static final long WAIT_NANOS = MILLISECONDS.toNanos(250);

    /** After this long without an answer, the figures are unknown. */
    private static final long STALE_NANOS = SECONDS.toNanos(10);

    private final Supplier<Map<String, StoredCounts>> query;
    private final DatabaseThreads threads;
    private final Alarm alarm;

    @GuardedBy("this")
    private @Nullable Map<String, StoredCounts> latest;

    @GuardedBy("this")
    private long freshUntil;

    @GuardedBy("this")
    private long askedAt = Alarm.NEVER;

    StoredFigures(Supplier<Map<String, StoredCounts>> query, DatabaseThreads threads) {
        this.query = query;
        this.threads = threads;
        this.alarm = threads.newAlarm(DatabaseThreads.QUERIES, this::refresh);
    }

    /** Empty if they are unknown. */
    synchronized Optional<StoredCounts> read(String pool) {
        if (askedAt == Alarm.NEVER && threads.now() >= freshUntil) {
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
                ? Optional.empty()
                : Optional.of(latest.getOrDefault(pool, StoredCounts.NONE));
    }

    @GuardedBy("this")
    private long waited() {
        return threads.now() - askedAt;
    }

    private void refresh() {
        Map<String, StoredCounts> figures = null;
        long took = 0;
        try {
            long began = threads.now();
            figures = query.get();
            took = threads.now() - began;
        } catch (RuntimeException e) {
            // An outage is reported by the claims.
            LOG.debug("Could not count the stored tasks", e);
        }
        synchronized (this) {
            latest = figures;
            freshUntil = threads.now() + Math.max(FRESH_NANOS, Math.min(REST_PER_QUERY * took, STALE_NANOS));
            askedAt = Alarm.NEVER;
            notifyAll();
        }
    }
}
