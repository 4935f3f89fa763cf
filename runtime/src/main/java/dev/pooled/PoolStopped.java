package dev.pooled;

import java.util.List;

/**
 * A CDI event: the pool has stopped. Beans and data sources still work, so abandoned tasks can be saved here.
 *
 * @param pool the pool's name
 * @param abandoned the tasks that were unfinished at {@code shutdown.timeout}; empty after a full drain
 */
public record PoolStopped(String pool, List<TaskInfo> abandoned) {}
