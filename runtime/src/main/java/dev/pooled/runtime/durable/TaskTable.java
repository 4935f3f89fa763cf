package dev.pooled.runtime.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pooled.runtime.engine.Texts;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds rows, and records how their claims have ended. */
final class TaskTable {

    private static final int MAX_ERROR_CHARS = 4_000;
    private static final int MAX_CAUSES = 10;
    private static final int BITS_AFTER_TIME = 16;

    private static final String RELEASE =
            "update pooled_tasks set picked = false, picked_by = null, last_heartbeat = null, version = version + 1";
    private static final String IF_STILL_CLAIMED = " where task_instance = ? and version = ?";

    private final Sql callers;
    private final Sql own;
    private final Clock clock;

    /** Only the callers' connections take part in transactions. */
    TaskTable(Sql callers, Sql own, Clock clock) {
        this.callers = callers;
        this.own = own;
        this.clock = clock;
    }

    void insert(String method, String pool, byte[] data, Instant due) {
        callers.update(
                "insert into pooled_tasks (task_instance, task_name, pool, format, task_data, execution_time, picked,"
                        + " consecutive_failures, version) values (?, ?, ?, ?, ?, ?, false, 0, 1)",
                newId(),
                method,
                pool,
                CallFormat.VERSION,
                data,
                Micros.of(due));
    }

    /** It begins with the time, so that new rows are next to each other in the index. */
    private String newId() {
        UUID random = UUID.randomUUID();
        long high = clock.millis() << BITS_AFTER_TIME | (char) random.getMostSignificantBits();
        return new UUID(high, random.getLeastSignificantBits()).toString();
    }

    void delete(List<Claim> claims) {
        change("delete from pooled_tasks", claims);
    }

    /** Ends claims without using an attempt. */
    void giveBack(List<Claim> claims) {
        change(RELEASE, claims);
    }

    /** Renews claims, and returns those that have ended. */
    Set<Claim> renew(List<Claim> claims) {
        return change("update pooled_tasks set last_heartbeat = ?", claims, Micros.of(clock.instant()));
    }

    /** Runs a statement on the row of each claim, as one batch, and returns the claims that have ended. */
    private Set<Claim> change(String statement, List<Claim> claims, Object... values) {
        // All batches lock their rows in one order, so that two cannot deadlock.
        List<Claim> sorted =
                claims.stream().sorted(Comparator.comparing(Claim::id)).toList();
        int[] changed = own.batch(
                statement + IF_STILL_CLAIMED,
                sorted.stream()
                        .map(claim -> Stream.concat(Stream.of(values), Stream.of(claim.id(), claim.version()))
                                .toList())
                        .toList());
        return IntStream.range(0, changed.length)
                .filter(i -> changed[i] == 0)
                .mapToObj(sorted::get)
                .collect(Collectors.toSet());
    }

    /**
     * Counts a failed attempt. Returns false if the claim has ended, or has been renewed since the given time.
     *
     * @param retryAt null if the task has failed for good
     */
    boolean fail(Claim claim, Throwable failure, @Nullable Instant retryAt, Instant unlessRenewedAfter) {
        return own.update(
                RELEASE + ", execution_time = ?, consecutive_failures = ?, last_failure = ?, last_error = ?"
                        + IF_STILL_CLAIMED + " and last_heartbeat <= ? and format <= " + CallFormat.VERSION,
                retryAt == null ? Micros.NEVER : Micros.of(retryAt),
                claim.failedAttempts() + 1,
                Micros.of(clock.instant()),
                describe(failure).getBytes(UTF_8),
                claim.id(),
                claim.version(),
                Micros.of(unlessRenewedAfter));
    }

    private static String describe(Throwable failure) {
        String text = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .map(Texts::of)
                .collect(Collectors.joining("\nCaused by: "));
        return Texts.truncate(text, MAX_ERROR_CHARS);
    }
}
