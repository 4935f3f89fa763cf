package dev.pooled.runtime.context;

import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;

/** Runs one action as a transaction begins to commit, and another once it has committed. */
record JtaCommitActions(Runnable beforeCommit, Runnable afterCommit) implements Synchronization {

    @Override
    public void beforeCompletion() {
        beforeCommit.run();
    }

    @Override
    public void afterCompletion(int status) {
        if (status == Status.STATUS_COMMITTED) {
            afterCommit.run();
        }
    }
}
