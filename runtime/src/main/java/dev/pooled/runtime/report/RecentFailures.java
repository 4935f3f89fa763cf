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

    /** Reading a stack is slow, so a kind that goes on failing has one read only this often. */
    private static final long DETAILS_EVERY_MILLIS = 1_000;

    /** A kind of failure, with the {@link ErrorText} of a recent one. That is empty for a refusal. */
    public record Detailed(RecentFailure failure, String details) {}

    private record Kind(String method, Outcome outcome, String cause, boolean retried) {}

    private static final class Tally {
        long count;
        long first;
        long last;
        String message = "";
        volatile String details = "";
        long detailsDueAt;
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
        Tally wantsDetails = add(new Kind(method, outcome, cause, retried), messageOf(own));
        if (wantsDetails != null && outcome == Outcome.FAILED) {
            wantsDetails.details = ErrorText.of(own, method);
        }
    }

    /** Returns the tally if its details are due. */
    private synchronized @Nullable Tally add(Kind kind, String message) {
        Tally tally = tallies.computeIfAbsent(kind, any -> new Tally());
        tally.last = clock.millis();
        tally.message = message;
        if (tally.count++ == 0) {
            tally.first = tally.last;
        }
        if (tallies.size() > MAX_KINDS) {
            tallies.remove(tallies.keySet().iterator().next());
        }
        if (tally.last < tally.detailsDueAt) {
            return null;
        }
        tally.detailsDueAt = tally.last + DETAILS_EVERY_MILLIS;
        return tally;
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
    public List<RecentFailure> list() {
        return listWithDetails().stream().map(Detailed::failure).toList();
    }

    public synchronized List<Detailed> listWithDetails() {
        List<Detailed> failures = new ArrayList<>();
        tallies.forEach((kind, tally) -> failures.add(new Detailed(
                new RecentFailure(
                        kind.method(),
                        kind.outcome(),
                        kind.cause(),
                        kind.retried(),
                        tally.count,
                        Instant.ofEpochMilli(tally.first),
                        Instant.ofEpochMilli(tally.last),
                        tally.message),
                tally.details)));
        Collections.reverse(failures);
        return failures;
    }
}
