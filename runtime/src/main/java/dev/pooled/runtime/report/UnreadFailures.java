package dev.pooled.runtime.report;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.context.LogContext;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Logs the failures of futures that nobody reads. Those of one method and one class of exception are summed up in one
 * entry for each interval, so neither the log nor the heap grows with their number.
 */
public final class UnreadFailures {

    private static final Logger LOG = Logger.getLogger(UnreadFailures.class);

    // An entry shows one unread failure. Until it is known which are unread, this many are remembered in all,
    // and the first few of each entry are kept alive.
    static final int REMEMBERED = 5_000;
    static final int KEPT_ALIVE = 16;

    private record Kind(String task, Class<?> exception) {}

    private final LongSupplier clock;
    private final long intervalNanos;
    private final Alarm alarm;

    /** The tallies that new failures are added to. */
    @GuardedBy("this")
    private final Map<Kind, Tally> open = new HashMap<>();

    /** All that have not been logged. */
    @GuardedBy("this")
    private final List<Tally> tallies = new ArrayList<>();

    /** The alarm's action logs, so it must not ring on the timer's thread. */
    public UnreadFailures(LongSupplier clock, Function<Runnable, Alarm> alarms, Duration interval) {
        this.clock = clock;
        this.intervalNanos = NANOSECONDS.convert(interval);
        this.alarm = alarms.apply(() -> logDueBy(clock.getAsLong()));
    }

    /** Returns what to run if the failure is read. */
    Runnable add(String task, Throwable failure, Map<String, Object> mdc) {
        Kind kind = new Kind(task, failure.getClass());
        long now = clock.getAsLong();
        long due = Alarm.after(now, intervalNanos);
        Failure added;
        synchronized (this) {
            Tally tally = open.get(kind);
            if (tally == null || now - tally.openedAt >= intervalNanos) {
                tally = new Tally(kind, now);
                tallies.add(tally);
                open.put(kind, tally);
            }
            int remembered =
                    tallies.stream().mapToInt(each -> each.remembered.size()).sum();
            added = tally.add(failure, mdc, due, remembered < REMEMBERED);
        }
        alarm.ringBy(due);
        return () -> forget(added);
    }

    private synchronized void forget(Failure failure) {
        failure.tally.remove(failure);
    }

    /** Logs all that are unread so far, because the application is stopping. */
    public void flush() {
        logDueBy(Alarm.NEVER);
    }

    private void logDueBy(long time) {
        List<Runnable> entries = new ArrayList<>();
        long next = Alarm.NEVER;
        synchronized (this) {
            for (Iterator<Tally> each = tallies.iterator(); each.hasNext(); ) {
                Tally tally = each.next();
                if (tally.due > time) {
                    next = Math.min(next, tally.due);
                    continue;
                }
                if (tally.unread > 0) {
                    entries.add(tally.toLogEntry());
                }
                // Futures that are kept lead to the tally, and must not keep one another's failures alive.
                tally.remembered.clear();
                open.remove(tally.kind, tally);
                each.remove();
            }
        }
        alarm.ringBy(next);
        entries.forEach(Runnable::run);
    }

    /** The failures of one kind in one interval. */
    private static final class Tally {

        final Kind kind;
        final long openedAt;
        final Set<Failure> remembered = new LinkedHashSet<>();

        /** When the last of its failures has had a whole interval to be read. */
        long due;

        long unread;
        int keptAlive;

        Tally(Kind kind, long openedAt) {
            this.kind = kind;
            this.openedAt = openedAt;
        }

        Failure add(Throwable exception, Map<String, Object> mdc, long readBy, boolean hasRoom) {
            boolean keepAlive = keptAlive < KEPT_ALIVE;
            Failure failure = new Failure(this, exception, keepAlive, mdc);
            if (hasRoom || keepAlive) {
                remembered.add(failure);
            }
            keptAlive += failure.kept == null ? 0 : 1;
            unread++;
            due = readBy;
            return failure;
        }

        void remove(Failure failure) {
            if (failure.read) {
                return;
            }
            failure.read = true;
            remembered.remove(failure);
            keptAlive -= failure.kept == null ? 0 : 1;
            unread--;
        }

        Runnable toLogEntry() {
            String message = kind.task() + " failed, and nothing has read its future"
                    + (unread == 1 ? "" : ". That happened " + unread + " times");
            for (Failure failure : remembered) {
                Throwable exception = failure.exception.get();
                if (exception != null) {
                    return () -> LogContext.with(failure.mdc, () -> LOG.error(message, exception));
                }
            }
            return () -> LOG.error(message + ": " + kind.exception().getName());
        }
    }

    private static final class Failure {

        final Tally tally;
        final WeakReference<Throwable> exception;
        final @Nullable Throwable kept;
        final Map<String, Object> mdc;
        boolean read;

        Failure(Tally tally, Throwable exception, boolean keepAlive, Map<String, Object> mdc) {
            this.tally = tally;
            this.exception = new WeakReference<>(exception);
            this.kept = keepAlive ? exception : null;
            this.mdc = mdc;
        }
    }
}
