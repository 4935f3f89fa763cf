/** Makes the pools' threads, and runs the few that serve all pools. */
@NullMarked
package dev.pooled.runtime.threads;

import org.jspecify.annotations.NullMarked;
