package dev.pooled.runtime.durable.claim;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.threads.ServiceThreads;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jboss.logging.Logger;

/** The threads that use the database in the background. They are stopped before the interrupt that would close an H2 file. */
public final class DatabaseThreads {

    static final String CLAIMS = "durable";

    /** It also sets the database up. */
    public static final String HEARTBEAT = "heartbeat";

    /** For queries that may be slow on a large table. */
    public static final String QUERIES = "durable-queries";

    private static final Logger LOG = Logger.getLogger(DatabaseThreads.class);

    private final ServiceThreads threads;
    private final ReadWriteLock working = new ReentrantReadWriteLock();
    private volatile boolean stopped;

    public DatabaseThreads(ServiceThreads threads) {
        this.threads = threads;
    }

    public long now() {
        return threads.now();
    }

    public boolean isStopped() {
        return stopped;
    }

    public Alarm newAlarm(String thread, Runnable action) {
        return threads.newAlarm(thread, unlessStopped(action));
    }

    /** Runs an action now, and then after each interval. */
    public void repeat(String thread, Duration interval, Runnable action) {
        newAlarm(thread, action).ringBy(0);
        threads.repeat(thread, interval, unlessStopped(action));
    }

    private Runnable unlessStopped(Runnable action) {
        return () -> {
            if (!stopped && working.readLock().tryLock()) {
                try {
                    action.run();
                } finally {
                    working.readLock().unlock();
                }
            }
        };
    }

    /** Ends all other work, and runs a last action on the claiming thread. A silent database is waited for only so long. */
    void stop(Runnable last, Duration patience) throws InterruptedException {
        stopped = true;
        CountDownLatch done = new CountDownLatch(1);
        threads.newAlarm(CLAIMS, () -> {
                    working.writeLock().lock();
                    try {
                        last.run();
                    } catch (RuntimeException e) {
                        LOG.debug("Durable tasks could not use their database at shutdown", e);
                    } finally {
                        working.writeLock().unlock();
                        done.countDown();
                    }
                })
                .ringBy(0);
        if (!done.await(patience.toNanos(), NANOSECONDS)) {
            LOG.debug("The database of durable tasks did not answer at shutdown");
        }
    }
}
