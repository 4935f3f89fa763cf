package dev.pooled.runtime.durable.claim;

import static java.util.concurrent.TimeUnit.HOURS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.context.LogContext;
import dev.pooled.runtime.report.ErrorText;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * Logs the first failed attempt of each method and cause at once, and the first that is a task's last. The others are summed
 * up in one line for each interval, so the log does not grow with their number.
 */
final class FailureLog {

    private static final Logger LOG = Logger.getLogger(FailureLog.class);

    private static final int MAX_KINDS = 1_000;

    /** A cause that has not been seen for this long is news again. */
    private static final long FORGET_AFTER_NANOS = HOURS.toNanos(2);

    /** The cause is the class of the root cause, and where that was thrown. */
    private record Kind(String method, String cause) {}

    private static final class Tally {
        long lastSeen;
        boolean anyFinal;
        long attempts;
        long finals;
        String latest = "";
    }

    private final LongSupplier clock;

    /** The kind that was seen longest ago comes first. */
    @GuardedBy("this")
    private final Map<Kind, Tally> tallies = new LinkedHashMap<>(16, 0.75f, true);

    FailureLog(LongSupplier clock) {
        this.clock = clock;
    }

    void add(StoredAttempt attempt, Throwable failure, boolean retried) {
        Throwable root = Failures.rootOf(failure);
        String thrownAt = Stream.of(root.getStackTrace())
                .limit(1)
                .map(frame -> " at " + frame)
                .collect(Collectors.joining());
        String id = Texts.forLog(attempt.claim.row().id());
        // A timeout has the stack of wherever the task happened to be.
        Kind kind = new Kind(
                attempt.method.id(), root.getClass().getName() + (root instanceof TimeoutException ? "" : thrownAt));
        if (note(kind, retried, "task " + id + ", " + Texts.forLog(ErrorText.describe(root)))) {
            int attempts = attempt.method.entry().attempts();
            String message = "Task " + id + " of " + kind.method() + " failed in attempt "
                    + Math.min(attempt.claim.task().attempts() + 1, attempts) + " of " + attempts
                    + (retried ? ", and will be tried again" : ", and will not be tried again");
            LogContext.with(
                    attempt.mdc(), () -> log(retried ? Logger.Level.WARN : Logger.Level.ERROR, message, failure));
        }
    }

    private static void log(Logger.Level level, String message, Throwable failure) {
        try {
            LOG.log(level, message, failure);
        } catch (RuntimeException | StackOverflowError brokenMessage) {
            LOG.log(level, message + ": " + failure.getClass().getName());
        }
    }

    /** Returns true if the failure is to be logged now. */
    private synchronized boolean note(Kind kind, boolean retried, String description) {
        Tally tally = tallies.get(kind);
        boolean isNews = tally == null || (!retried && !tally.anyFinal);
        if (tally == null) {
            tally = new Tally();
            tallies.put(kind, tally);
        }
        tally.lastSeen = clock.getAsLong();
        tally.anyFinal |= !retried;
        if (!isNews) {
            tally.attempts++;
            tally.finals += retried ? 0 : 1;
            tally.latest = description;
        }
        return isNews;
    }

    /** Logs what has failed since the last call. */
    void summarize() {
        takeSummaries().forEach(Runnable::run);
    }

    private synchronized List<Runnable> takeSummaries() {
        List<Runnable> entries = new ArrayList<>();
        long now = clock.getAsLong();
        for (Iterator<Map.Entry<Kind, Tally>> each = tallies.entrySet().iterator(); each.hasNext(); ) {
            Map.Entry<Kind, Tally> entry = each.next();
            Tally tally = entry.getValue();
            if (tally.attempts > 0) {
                Logger.Level level = tally.finals > 0 ? Logger.Level.ERROR : Logger.Level.WARN;
                String message = tally.attempts + " more attempts of "
                        + entry.getKey().method() + " have failed with "
                        + entry.getKey().cause()
                        + (tally.finals > 0 ? ", and " + tally.finals + " of those tasks will not be tried again" : "")
                        + ". The latest was " + tally.latest;
                entries.add(() -> LOG.log(level, message));
                tally.attempts = 0;
                tally.finals = 0;
            }
            if (tallies.size() > MAX_KINDS || now - tally.lastSeen > FORGET_AFTER_NANOS) {
                each.remove();
            }
        }
        return entries;
    }
}
