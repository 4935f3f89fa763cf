package dev.pooled.runtime.durable.claim;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What is to become of a row when an attempt is over. */
sealed interface End {

    /** The ends that need no details. */
    enum Plain implements End {
        /** The task has succeeded, and its row is to be deleted. */
        SUCCEEDED,
        /** The row was deleted in the task's own transaction. */
        COMMITTED,
        /** The task is to run again, and has used no attempt. */
        GIVEN_BACK,
        /** The task has not begun, and its row is to be as it was before the claim. */
        UNCLAIMED
    }

    /** The attempt has failed, and the next one follows after a delay. */
    record Retry(String error, Duration delay) implements End {}

    /**
     * The task has failed for good.
     *
     * @param error null if a takeover has counted the last attempt, and written its error
     */
    record Failure(@Nullable String error, Throwable cause) implements End {}
}
