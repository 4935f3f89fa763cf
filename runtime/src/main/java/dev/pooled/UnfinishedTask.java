package dev.pooled;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one task was doing when its pool was asked. It holds nothing of the task, and tells of neither arguments nor keys.
 *
 * @param method the task's code, such as {@code Mailer#send(String, int)}
 * @param age how long its attempt or its callbacks have been running, or else how long it has been waiting
 * @param attempt the attempt that it is making or waiting for, from 1
 * @param mdc its caller's MDC at the time of the call
 * @param thread the name of the thread that it is on, or null if it is on none
 * @param stack that thread's stack, or an empty list
 */
public record UnfinishedTask(
        String method,
        State state,
        Duration age,
        int attempt,
        Map<String, String> mdc,
        @Nullable String thread,
        List<StackTraceElement> stack) {

    /** What a task can be doing. */
    public enum State {
        /** Its body is running. That goes on after a cancel or a timeout, until the body returns. */
        RUNNING,
        /** It has ended, and observers or the callbacks of its future are running. */
        IN_CALLBACKS,
        /** Its body has returned a stage or a {@code Uni} that is unfinished. */
        AWAITING_STAGE,
        /** It is a call of {@code map} or {@code forEach} whose items are under way. */
        AWAITING_ITEMS,
        /** It is waiting for a thread, for its key, for a rate limit or for the end of a pause. */
        QUEUED,
        /** It did not fit, and is waiting for a place in the queue. */
        AWAITING_ROOM,
        /** An attempt has failed, and the next is not due yet. */
        AWAITING_RETRY,
        /** It is waiting for its caller's transaction to end. */
        AWAITING_COMMIT
    }
}
