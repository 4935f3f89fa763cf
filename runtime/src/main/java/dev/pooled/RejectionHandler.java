package dev.pooled;

/**
 * A bean that decides what a pool with {@code rejection-policy=custom} does when it is full. One with {@link PoolName}
 * serves that pool; one without serves the others.
 */
@FunctionalInterface
public interface RejectionHandler {

    /**
     * Called on the submitting thread, which may be an event loop. It may log, count or store the task. If it throws,
     * the task is rejected.
     *
     * @return the policy to apply to this task: any but {@link RejectionPolicy#CUSTOM}
     */
    RejectionPolicy onRejection(TaskInfo task, PoolStats stats);
}
