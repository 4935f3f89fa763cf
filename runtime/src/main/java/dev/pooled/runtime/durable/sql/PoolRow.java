package dev.pooled.runtime.durable.sql;

/**
 * A pool's row for one purpose, which all replicas share. It is added when it is first missed.
 *
 * @param purpose {@code keys} for the row whose lock lets one replica at a time settle the keys, or {@code rate}
 */
record PoolRow(Database database, String pool, String purpose) {

    Sql condition() {
        return Sql.of("pool = ? and purpose = ?", pool, purpose);
    }

    /** It looks first, because an insert would wait for whoever has the row locked. Returns false if the row was there. */
    boolean addIfMissing() {
        if (database.run(Sql.of("select pool from {schema}.pooled_pools where ?", condition()))
                        .count()
                > 0) {
            return false;
        }
        try {
            database.run(Sql.of(
                    "insert into {schema}.pooled_pools (pool, purpose, last_permit) values (?, ?, 0)", pool, purpose));
        } catch (DatabaseException e) {
            if (database.dialect().classify(e.getCause()) != Dialect.Failure.CONTENTION) {
                throw e;
            }
        }
        return true;
    }
}
