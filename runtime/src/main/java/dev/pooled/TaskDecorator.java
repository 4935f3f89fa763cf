package dev.pooled;

/**
 * A bean that wraps tasks, usually to carry something from the caller to the task. One with {@link PoolName} serves
 * that pool; one without serves all. The lowest {@code @Priority} is outermost, and those with none are innermost.
 */
@FunctionalInterface
public interface TaskDecorator {

    /**
     * Called on the submitting thread. The result runs inside the task's context, and must run {@code task} once, on
     * the same thread. It is run once for each attempt, each subscription to a {@code Uni} and each item of a fan-out.
     * If either part throws, the task fails.
     */
    Runnable decorate(Runnable task);
}
