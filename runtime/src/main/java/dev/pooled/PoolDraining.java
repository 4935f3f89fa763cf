package dev.pooled;

/**
 * A CDI event: the application is stopping, and the pool is about to refuse new work. Stop the threads and timers that submit to it here.
 *
 * @param pool the pool's name
 */
public record PoolDraining(String pool) {}
