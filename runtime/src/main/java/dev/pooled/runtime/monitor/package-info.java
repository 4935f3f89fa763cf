/** Watches the pools from the side, adding nothing to a task's path: alerts, the status log, advice and live limits. */
@NullMarked
package dev.pooled.runtime.monitor;

import org.jspecify.annotations.NullMarked;
