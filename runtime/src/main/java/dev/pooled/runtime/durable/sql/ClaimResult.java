package dev.pooled.runtime.durable.sql;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a claim has found.
 *
 * @param deleted how many of the finished tasks that came with it were deleted
 * @param due how many of the tasks that it considered were due
 * @param methodsDue the methods of those
 * @param untilNextDue the time until the next of the others, if there is one
 */
public record ClaimResult(
        int deleted,
        List<Claim> claims,
        int due,
        Set<String> methodsDue,
        @Nullable Duration untilNextDue) {}
