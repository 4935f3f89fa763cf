/** Claims stored tasks for this replica's pools, runs them and records how their attempts end. */
@NullMarked
package dev.pooled.runtime.durable.claim;

import org.jspecify.annotations.NullMarked;
