package dev.pooled.benchmarks;

/** The extension and its peers. */
public enum Contender {
    POOLED("`@Pooled`"),
    SPRING("Spring `@Async`, MDC and Micrometer"),
    BULKHEAD("`@Asynchronous` + `@Bulkhead`"),
    MANAGED_EXECUTOR("`@ManagedExecutorConfig`"),
    DYNAMIC_TP("DynamicTp, MDC and its own timing"),
    SPRING_BARE("Spring `@Async`, bare"),
    JDK("The JDK's executor, bare"),
    DYNAMIC_TP_ORDERED("DynamicTp's ordered executor"),
    GUAVA("A Guava sequential executor for each key"),
    PARALLEL_COLLECTORS("parallel-collectors"),
    PARALLEL_COLLECTORS_BATCHING("parallel-collectors, one batch for each thread"),
    MUTINY("Mutiny's `merge`"),
    JOBRUNR("JobRunr"),
    QUARTZ("Quartz, clustered"),
    DB_SCHEDULER("db-scheduler alone"),
    DB_SCHEDULER_AHEAD("db-scheduler alone, claiming ahead"),
    DB_SCHEDULER_FAR_AHEAD("db-scheduler, claiming up to 400"),
    DB_SCHEDULER_BATCH("db-scheduler, in one batch");

    final String title;

    Contender(String title) {
        this.title = title;
    }

    IllegalArgumentException notInThisBenchmark() {
        return new IllegalArgumentException(this + " does not take part in this benchmark");
    }
}
