/** The rules of a pool: all that runs under its lock. {@link dev.pooled.runtime.scheduler.Scheduler} is the way in, and defines the terms. */
@NullMarked
package dev.pooled.runtime.scheduler;

import org.jspecify.annotations.NullMarked;
