package dev.pooled.runtime.durable.sql;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Times as the tables have them: microseconds since 1970, which no driver or time zone can shift. */
final class Micros {

    /** When a failed task is due. */
    static final long NEVER = Long.MAX_VALUE;

    /** The end of the year 9999, and the latest time at which a task can be due. */
    static final long LATEST = SECONDS.toMicros(253_402_300_799L);

    private static final int NANOS_IN_ONE = 1_000;

    private Micros() {}

    static long of(Instant time) {
        return of(Duration.ofSeconds(time.getEpochSecond(), time.getNano()));
    }

    /** Rounds up, so that nothing is due early. The result is from zero to {@link #LATEST}. */
    static long of(Duration time) {
        long whole = MICROSECONDS.convert(time);
        if (time.isNegative() || whole >= LATEST) {
            return time.isNegative() ? 0 : LATEST;
        }
        return time.toNanosPart() % NANOS_IN_ONE == 0 ? whole : whole + 1;
    }

    static Instant toInstant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
