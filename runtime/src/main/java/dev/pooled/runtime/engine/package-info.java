/** The lock around a scheduler, and what callers, workers and the timer do between its steps. It knows nothing of Quarkus. */
@NullMarked
package dev.pooled.runtime.engine;

import org.jspecify.annotations.NullMarked;
