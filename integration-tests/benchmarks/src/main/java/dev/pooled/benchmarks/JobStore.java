package dev.pooled.benchmarks;

/** A running scheduler of stored tasks, each of which calls {@link DurableWork#run}. */
interface JobStore {

    /** Stores one task, in a transaction of its own. */
    void add() throws Exception;

    default void addMany(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            add();
        }
    }

    /** Stores tasks that each insert a row. */
    default void addWriters(int count) {
        throw new UnsupportedOperationException();
    }
}
