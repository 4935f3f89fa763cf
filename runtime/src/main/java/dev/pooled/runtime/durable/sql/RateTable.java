package dev.pooled.runtime.durable.sql;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.List;

/** The permits of one pool's shared rate. Its row has the time of the last one, in nanoseconds by the database's clock. */
public final class RateTable {

    /** A permit that nobody took stays to be had for this long, so that the rate is reached in spite of round trips. */
    private static final long SAVED_NANOS = MILLISECONDS.toNanos(50);

    /**
     * Some permits.
     *
     * @param nanosUntilNext the time until the one after these
     */
    public record Permits(int count, long nanosUntilNext) {}

    private record State(long now, long last) {

        long first(long interval) {
            return Math.max(last + interval, now - SAVED_NANOS);
        }

        Permits upTo(int wanted, long interval) {
            long first = first(interval);
            int count = first > now ? 0 : (int) Math.min(wanted, (now - first) / interval + 1);
            return new Permits(count, Math.max(first + count * interval - now, 0));
        }
    }

    private final Database database;
    private final PoolRow row;

    public RateTable(Database database, String pool) {
        this.database = database;
        this.row = new PoolRow(database, pool, "rate");
    }

    /** Those that could be taken now. */
    public Permits look(int wanted, long intervalNanos) {
        return read().upTo(wanted, intervalNanos);
    }

    /** Takes no lock. If another replica is quicker, there are none. */
    public Permits take(int wanted, long intervalNanos) {
        State state = read();
        Permits permits = state.upTo(wanted, intervalNanos);
        Sql update = Sql.of(
                "update {schema}.pooled_pools set last_permit = ? where ? and last_permit = ?",
                state.first(intervalNanos) + (permits.count() - 1) * intervalNanos,
                row.condition(),
                state.last());
        return permits.count() == 0 || database.run(update).count() > 0 ? permits : new Permits(0, 0);
    }

    private State read() {
        Sql query = Sql.of(
                "select ? as clock, last_permit from {schema}.pooled_pools where ?",
                database.dialect().now(),
                row.condition());
        List<Row> found = database.run(query).rows();
        if (found.isEmpty()) {
            row.addIfMissing();
            found = database.run(query).rows();
        }
        return new State(
                MICROSECONDS.toNanos(found.get(0).number("clock")), found.get(0).number("last_permit"));
    }
}
