package dev.pooled.runtime.durable.sql;

/**
 * A pool's row for one purpose, which all replicas share. It is added when it is first missed.
 *
 * @param purpose {@code keys} for the row whose lock lets one replica at a time settle the keys, or {@code rate}
 */
record PoolRow(Database database, String pool, String purpose) {

    static PoolRow ofKeys(Database database, String pool) {
        return new PoolRow(database, pool, "keys");
    }

    /** Finds the row unless another transaction has locked it. */
    Sql lock() {
        return Sql.of("select pool from {schema}.pooled_pools where ? for update skip locked", condition());
    }

    /** Waits for the lock. */
    Sql awaitLock() {
        return Sql.of("select pool from {schema}.pooled_pools where ? for update", condition());
    }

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
        database.runUnlessContended(Sql.of(
                "insert into {schema}.pooled_pools (pool, purpose, last_permit) values (?, ?, 0)", pool, purpose));

        return true;
    }
}
