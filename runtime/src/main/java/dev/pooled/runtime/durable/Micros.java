package dev.pooled.runtime.durable;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Times as the table has them: microseconds since 1970, which no driver or time zone can shift. */
final class Micros {

    /** When a failed task is due. */
    static final long NEVER = Long.MAX_VALUE;

    /** The end of the year 9999. */
    static final Instant LATEST = Instant.ofEpochSecond(253_402_300_799L);

    private static final long PER_SECOND = 1_000_000;
    private static final int NANOS_IN_ONE = 1_000;

    private Micros() {}

    /** Rounds up, so that nothing is due early. */
    static long of(Instant time) {
        return time.getEpochSecond() * PER_SECOND + (time.getNano() + NANOS_IN_ONE - 1) / NANOS_IN_ONE;
    }

    static Instant toInstant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
