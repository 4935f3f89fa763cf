/** A pool as the application uses it: turns calls into the engine's tasks, and their outcomes into results. */
@NullMarked
package dev.pooled.runtime.pool;

import org.jspecify.annotations.NullMarked;
