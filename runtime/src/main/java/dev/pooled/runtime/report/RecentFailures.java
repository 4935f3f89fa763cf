package dev.pooled.runtime.report;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.Outcome;
import dev.pooled.RecentFailure;
import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.base.Texts;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Counts one pool's failures and refusals by method and cause. It keeps only text, and only of the kinds that were seen last. */
public final class RecentFailures {

    static final int MAX_KINDS = 100;
    static final int MAX_MESSAGE_CHARS = 500;

    private record Kind(String method, Outcome outcome, String cause, boolean retried) {}

    private static final class Tally {
        long count;
        long first;
        long last;
        String message = "";
    }

    private final Clock clock;

    /** The kind that was seen longest ago comes first. */
    @GuardedBy("this")
    private final Map<Kind, Tally> tallies = new LinkedHashMap<>(16, 0.75f, true);

    public RecentFailures(Clock clock) {
        this.clock = clock;
    }

    /**
     * Notes one failure.
     *
     * @param failure null for a {@code void} call that was discarded, since no exception is made for that
     */
    public void add(String method, Outcome outcome, @Nullable Throwable failure, boolean retried) {
        if (failure == null) {
            add(
                    new Kind(method, outcome, TaskRejectedException.Reason.DISCARDED.name(), retried),
                    "The pool was full and discarded the task.");
            return;
        }
        Throwable own = Failures.unwrap(failure);
        String cause = outcome != Outcome.FAILED && own instanceof TaskRejectedException refusal
                ? refusal.reason().name()
                : own.getClass().getName();
        add(new Kind(method, outcome, cause, retried), messageOf(own));
    }

    private synchronized void add(Kind kind, String message) {
        Tally tally = tallies.computeIfAbsent(kind, any -> new Tally());
        tally.last = clock.millis();
        tally.message = message;
        if (tally.count++ == 0) {
            tally.first = tally.last;
        }
        if (tallies.size() > MAX_KINDS) {
            tallies.remove(tallies.keySet().iterator().next());
        }
    }

    /** This runs the application's code, which must not keep the failure from being delivered. */
    private static String messageOf(Throwable failure) {
        try {
            return Texts.truncate(Objects.requireNonNullElse(failure.getMessage(), ""), MAX_MESSAGE_CHARS);
        } catch (RuntimeException | StackOverflowError e) {
            return "";
        }
    }

    /** The latest first. */
    public synchronized List<RecentFailure> list() {
        List<RecentFailure> failures = new ArrayList<>();
        tallies.forEach((kind, tally) -> failures.add(new RecentFailure(
                kind.method(),
                kind.outcome(),
                kind.cause(),
                kind.retried(),
                tally.count,
                Instant.ofEpochMilli(tally.first),
                Instant.ofEpochMilli(tally.last),
                tally.message)));
        Collections.reverse(failures);
        return Collections.unmodifiableList(failures);
    }
}
