/** Watches the pools from the side, adding nothing to a task's path: alerts and the status log. */
@NullMarked
package dev.pooled.runtime.monitor;

import org.jspecify.annotations.NullMarked;
