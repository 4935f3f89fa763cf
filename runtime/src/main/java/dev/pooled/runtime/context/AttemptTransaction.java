package dev.pooled.runtime.context;

/** The transaction that {@code @Transactional} has begun for one attempt at a task. */
public interface AttemptTransaction {

    /** Has it rolled back, unless the method's {@code dontRollbackOn} covers the failure. */
    void failWith(Throwable failure);

    void setRollbackOnly();

    /** Rolls it back now, unless it is ending already. */
    void rollBack();

    boolean isRollbackOnly();

    /** Whether it has several data sources or other resources, which commit one after the other. */
    boolean hasSeveralResources();

    /**
     * Registers actions for its end. The thread must have the transaction, and that must be able to commit.
     *
     * @param beforeCommit runs after all other work, such as Hibernate's flush. If it throws, the transaction rolls back
     */
    void atCommit(Runnable beforeCommit, Runnable afterCommit);
}
