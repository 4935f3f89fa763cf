package dev.pooled;

/**
 * The sizes of a pool. Tasks that run on their callers, or wait for a stage or a transaction, count against none.
 *
 * @param coreSize the threads that are used before tasks queue, from 0 to {@code maxSize}
 * @param maxSize the most tasks that run on the pool's threads at once, from 1 to 1,000,000
 * @param queueCapacity the most tasks that wait for a thread, from 0 to 10,000,000
 */
public record PoolLimits(int coreSize, int maxSize, int queueCapacity) {

    /** The largest {@code maxSize} of a pool of platform threads. */
    public static final int MAX_PLATFORM_THREADS = 32_767;

    /** The largest {@code maxSize} of a pool of virtual threads. */
    public static final int MAX_VIRTUAL_THREADS = 1_000_000;

    /** The largest {@code queueCapacity}. */
    public static final int MAX_QUEUE_CAPACITY = 10_000_000;

    /** Throws {@link IllegalArgumentException} for a size outside its range. */
    public PoolLimits {
        requireInRange("maxSize", maxSize, 1, MAX_VIRTUAL_THREADS);
        requireInRange("coreSize", coreSize, 0, maxSize);
        requireInRange("queueCapacity", queueCapacity, 0, MAX_QUEUE_CAPACITY);
    }

    private static void requireInRange(String name, int value, int min, int max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(name + " is " + value + " but must be from " + min + " to " + max);
        }
    }
}
