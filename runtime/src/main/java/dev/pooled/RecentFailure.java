package dev.pooled;

import java.time.Instant;

/**
 * The tasks of one method that have failed, or been refused, in one way.
 *
 * @param method their code, such as {@code Mailer#send(String, int)}
 * @param cause the full name of the exception's class, or the {@link TaskRejectedException.Reason} if the pool gave them up
 * @param retried whether these are attempts that another was to follow, rather than the ends of tasks
 * @param count how many there have been from {@code first} to {@code last}
 * @param lastMessage the first 500 characters of the last one's message, which may be empty
 */
public record RecentFailure(
        String method,
        Outcome outcome,
        String cause,
        boolean retried,
        long count,
        Instant first,
        Instant last,
        String lastMessage) {}
