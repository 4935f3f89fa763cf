package dev.pooled.runtime.scheduler;

import org.jspecify.annotations.Nullable;

/** How many tasks of one key are waiting. The key is the application's, and belongs in no log and no meter. */
public record KeyBacklog(@Nullable Object key, int waiting) {}
